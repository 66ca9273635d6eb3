apiVersion: 1

providers:
  - name: Marchland
    type: file
    options: { path: /etc/grafana/dashboards }
