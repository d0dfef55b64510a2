# tracejury serve --config tracejury.yaml
# docs/operations.md lists every key. Keep tokens in the environment, as TRACEJURY_SEND_TOKEN,
# TRACEJURY_READ_TOKEN and TRACEJURY_TOKEN.

collector:
  db: /var/lib/tracejury/tracejury.duckdb
  host: 127.0.0.1 # Any other address needs tokens, and should have tls_cert and tls_key.
  memory: 4GB # For the server, and for each worker.
  workers: 2
  retention: 30d
  mask: secrets

# The other keys are the options of `tracejury eval`, which can read this file too.
thresholds:
  pass: 85
