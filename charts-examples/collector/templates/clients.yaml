{{- range .Values.clients }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .deployment }}
  annotations:
    davit.dev/inject: "true"
spec:
  template:
    spec:
      containers:
        - name: {{ .container }}
          env:
            - name: OTEL_EXPORTER_OTLP_ENDPOINT
              value: http://{{ $.Release.Name }}:4317
{{- end }}
