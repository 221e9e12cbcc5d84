{{- $live := lookup "v1" "Secret" .Release.Namespace (include "postgres.name" .) }}
{{- $kept := dig "data" "password" "" $live | b64dec }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "postgres.name" . }}
  labels:
    {{- include "postgres.labels" . | nindent 4 }}
  annotations:
    # The volume outlasts an uninstall, and is of no use without its password.
    helm.sh/resource-policy: keep
data:
  password: {{ .Values.password | toString | default $kept | default (randAlphaNum 24) | b64enc | quote }}
