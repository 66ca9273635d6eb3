# Jaeger for docker-compose.yml: OTLP in, the latest traces in memory.
receivers:
  otlp:
    protocols:
      grpc: { endpoint: "0.0.0.0:4317" }
      http: { endpoint: "0.0.0.0:4318" }

processors:
  batch:

exporters:
  jaeger_storage_exporter:
    trace_storage: recent

extensions:
  jaeger_storage:
    backends:
      recent:
        # A tenth of Jaeger's default, because a tick's trace has a span for each system.
        memory: { max_traces: 10000 }
  jaeger_query:
    storage: { traces: recent }
    http: { endpoint: "0.0.0.0:16686" }
  healthcheckv2:
    use_v2: true
    http: { endpoint: "0.0.0.0:13133" }

service:
  extensions: [jaeger_storage, jaeger_query, healthcheckv2]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [batch]
      exporters: [jaeger_storage_exporter]
