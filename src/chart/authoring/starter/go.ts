export const GO_TEMPLATES: Readonly<Record<string, string>> = {
  'templates/_helpers.tpl': `{{/* The name of the release's objects. Kubernetes allows a Service 63 characters. */}}
{{- define "<NAME>.fullname" -}}
{{- $name := printf "%s-%s" .Release.Name .Chart.Name | replace "." "-" -}}
{{- if eq .Release.Name .Chart.Name }}{{ $name = .Release.Name }}{{ end -}}
{{- $name | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{/* A Deployment's selector cannot change, so these must stay the same in every version. */}}
{{- define "<NAME>.selectorLabels" -}}
app.kubernetes.io/name: {{ quote .Chart.Name }}
app.kubernetes.io/instance: {{ quote .Release.Name }}
{{- end }}

{{- define "<NAME>.labels" -}}
{{ include "<NAME>.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | replace "+" "_" | quote }}
{{- end }}
`,

  'templates/deployment.yaml': `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "<NAME>.fullname" . | quote }}
  labels: {{- include "<NAME>.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {{- include "<NAME>.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "<NAME>.labels" . | nindent 8 }}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: app
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          {{- with .Values.env }}
          env:
            {{- range $name, $value := . }}
            - name: {{ quote $name }}
              value: {{ quote $value }}
            {{- end }}
          {{- end }}
          ports:
            - name: http
              containerPort: {{ .Values.containerPort }}
          readinessProbe:
            httpGet:
              path: /
              port: http
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
`,

  'templates/service.yaml': `apiVersion: v1
kind: Service
metadata:
  name: {{ include "<NAME>.fullname" . | quote }}
  labels: {{- include "<NAME>.labels" . | nindent 4 }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "<NAME>.selectorLabels" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
`,

  'templates/ingress.yaml': `{{- if .Values.ingress.enabled -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "<NAME>.fullname" . | quote }}
  labels: {{- include "<NAME>.labels" . | nindent 4 }}
  annotations: {{- toYaml .Values.ingress.annotations | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - secretName: {{ quote . }}
      hosts: [{{ quote $.Values.ingress.host }}]
  {{- end }}
  rules:
    - host: {{ quote .Values.ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "<NAME>.fullname" . | quote }}
                port:
                  name: http
{{- end }}
`,

  'templates/NOTES.txt': `To try it, run this and open http://localhost:8080:

  kubectl port-forward -n {{ .Release.Namespace }} service/{{ include "<NAME>.fullname" . }} 8080:http
`,
};
