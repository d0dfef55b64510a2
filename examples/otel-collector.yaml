# Feeds tracejury from an OpenTelemetry Collector (contrib, 0.144 or later), ahead of sampling.
# Untested: it is written from the Collector's documentation, and no test runs it.
#
#   TRACEJURY_URL=https://tracejury.internal:4318 TRACEJURY_SEND_TOKEN=... BACKEND_URL=... \
#     otelcol-contrib --config otel-collector.yaml

receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 127.0.0.1:4317
      http:
        endpoint: 127.0.0.1:4318

extensions:
  file_storage:
    directory: /var/lib/otelcol/file_storage # It must exist.

processors:
  batch:
    send_batch_size: 512
    send_batch_max_size: 512
    timeout: 1s
  # Stands for the sampling that you have now.
  probabilistic_sampler:
    sampling_percentage: 10

exporters:
  # Stands for the backend that you have now.
  otlp_http/backend:
    endpoint: ${env:BACKEND_URL}
  otlp_http/tracejury:
    endpoint: ${env:TRACEJURY_URL}
    headers:
      Authorization: Bearer ${env:TRACEJURY_SEND_TOKEN}
    timeout: 30s
    sending_queue:
      storage: file_storage
      queue_size: 10000 # Batches.
    retry_on_failure:
      max_elapsed_time: 0s # Never give up.

service:
  extensions: [file_storage]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [probabilistic_sampler, batch]
      exporters: [otlp_http/backend]
    # A pipeline of its own gets every span, whatever the other drops.
    traces/tracejury:
      receivers: [otlp]
      processors: [batch]
      exporters: [otlp_http/tracejury]
    # Some instrumentations put prompts and replies only in log records.
    logs/tracejury:
      receivers: [otlp]
      processors: [batch]
      exporters: [otlp_http/tracejury]
