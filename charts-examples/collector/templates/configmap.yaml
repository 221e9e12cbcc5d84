apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  annotations:
    davit.dev/versioned: "true"
data:
  config.yaml: |
    receivers:
      otlp:
        protocols:
          grpc:
            endpoint: 0.0.0.0:4317
    exporters:
      debug:
        verbosity: {{ .Values.verbosity }}
    service:
      pipelines:
        traces:
          receivers: [otlp]
          exporters: [debug]
