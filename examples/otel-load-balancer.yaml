# Untested: no test runs the OpenTelemetry Collector. It needs the contrib or k8s distribution.
#
# Agents send here. All the spans and log records of one trace then reach the same tracejury
# collector, which can score the run at once. See docs/lake.md.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 127.0.0.1:4317
      http:
        endpoint: 127.0.0.1:4318

exporters:
  loadbalancing:
    routing_key: traceID
    protocol:
      otlp:
        headers:
          authorization: Bearer ${env:TRACEJURY_SEND_TOKEN}
    resolver:
      static:
        hostnames:
          - tracejury-0.example.com:4317
          - tracejury-1.example.com:4317

service:
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [loadbalancing]
    logs:
      receivers: [otlp]
      exporters: [loadbalancing]
