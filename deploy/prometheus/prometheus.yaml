global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - alerts.yaml

scrape_configs:
  # The alerts and the dashboard know the job by this name. Give its targets no label named agent,
  # version or environment, or Prometheus renames ours.
  - job_name: tracejury
    scheme: http # https, if the collector has a certificate.
    authorization:
      credentials_file: read_token # Beside this file. It holds one of the collector's read tokens.
    static_configs:
      - targets: ["127.0.0.1:4318"]
