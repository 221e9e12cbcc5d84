apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "postgres.name" . }}-migrate
  labels:
    {{- include "postgres.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: post-install,post-upgrade
    # A Job that failed stays until the next deploy, for its logs.
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    # Without the chart's labels, or the Service would select this pod too.
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsUser: 999
      containers:
        - name: migrate
          image: {{ include "postgres.image" . | quote }}
          command:
            - sh
            - -ec
            - |
              until pg_isready; do sleep 1; done
              for file in /migrations/*.sql; do
                psql --set=ON_ERROR_STOP=1 --single-transaction --file="$file"
              done
          env:
            - name: PGHOST
              value: {{ include "postgres.name" . }}
            - name: PGDATABASE
              value: {{ .Values.database | quote }}
            - name: PGUSER
              value: {{ .Values.user | quote }}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef:
                  name: {{ include "postgres.name" . }}
                  key: password
          volumeMounts:
            - name: migrations
              mountPath: /migrations
      volumes:
        - name: migrations
          configMap:
            name: {{ include "postgres.name" . }}-migrations
