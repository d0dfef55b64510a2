service: payments-api
replicas: 6
port: 8443
metrics_port: 9102
resources:
  requests:
    memory: 1 GiB
  limits:
    memory: 2 GiB
gateway:
  timeout_seconds: 8
  retries: 3
database:
  engine: PostgreSQL 15.4
  pool_min: 5
  pool_max: 40
alerts:
  - name: HighLatency
    threshold_ms: 750
    for_minutes: 10
  - name: HighErrorRate
    threshold_percent: 2
    for_minutes: 5
  - name: QueueBacklog
    threshold_messages: 5000
    for_minutes: 15
