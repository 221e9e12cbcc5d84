# An ordinary object, so that a new migration is a change to the release, and shows in its plan.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "postgres.name" . }}-migrations
  labels:
    {{- include "postgres.labels" . | nindent 4 }}
data:
  {{- (.Files.Glob "migrations/*.sql").AsConfig | nindent 2 }}
