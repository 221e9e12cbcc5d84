{{- range $index := until (int .Values.objects) }}
{{- $app := printf "%s-%d" $.Release.Name (div $index 10) }}
{{- $slot := mod $index 10 }}
---
metadata:
  name: {{ $app }}-{{ $slot }}
  labels:
    app: {{ $app }}
{{- if eq $slot 0 }}
apiVersion: apps/v1
kind: Deployment
spec:
  selector:
    matchLabels:
      app: {{ $app }}
  template:
    metadata:
      labels:
        app: {{ $app }}
    spec:
      serviceAccountName: {{ $app }}-2
      containers:
        - name: app
          image: app:1.0.0
          envFrom:
            - secretRef:
                name: {{ $app }}-3
            - configMapRef:
                name: {{ $app }}-4
{{- else if eq $slot 1 }}
apiVersion: v1
kind: Service
spec:
  selector:
    app: {{ $app }}
  ports:
    - port: 80
{{- else if eq $slot 2 }}
apiVersion: v1
kind: ServiceAccount
{{- else if eq $slot 3 }}
apiVersion: v1
kind: Secret
data:
  TOKEN: {{ sha256sum $app | b64enc }}
{{- else }}
apiVersion: v1
kind: ConfigMap
data:
  INDEX: {{ quote $index }}
  NOTE: {{ ternary $.Values.note "fixed" (eq $index 4) }}
{{- end }}
{{- end }}
