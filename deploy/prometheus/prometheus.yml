# Prometheus for docker-compose.yml. A service's name has an A record for each of its replicas.
global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: gateway
    dns_sd_configs: [{ names: [gateway], type: A, port: 7801, refresh_interval: 10s }]
  - job_name: zone
    dns_sd_configs: [{ names: [zone], type: A, port: 7821, refresh_interval: 10s }]
  - job_name: physics
    dns_sd_configs: [{ names: [physics], type: A, port: 7811, refresh_interval: 10s }]
