/** The files of a new chart in either template language. `<NAME>` stands for its name. */
export const COMMON_FILES: Readonly<Record<string, string>> = {
  'Chart.yaml': `apiVersion: v2
name: <NAME>
description: A web application
type: application
# The version of this chart. Raise it with every change.
version: 0.1.0
# The version of the application, and the image's default tag.
appVersion: "1.28.0"
`,

  '.helmignore': `# What is left out of the chart and its archive, one pattern to a line.
.git/
.gitignore
.DS_Store
.idea/
.vscode/
*.swp
*~
/*.tgz
/*.tgz.prov
`,

  'values.yaml': `replicaCount: 1

image:
  repository: nginxinc/nginx-unprivileged
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent

# The port that the container listens on.
containerPort: 8080

# Environment variables, as NAME: value.
env: {}

resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    memory: 128Mi

securityContext:
  runAsNonRoot: true
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]
  seccompProfile:
    type: RuntimeDefault

service:
  type: ClusterIP
  port: 80

ingress:
  enabled: false
  className: ""
  host: <NAME>.example.com
  annotations: {}
  # The Secret with the host's certificate. Empty means no TLS.
  tlsSecret: ""
`,
};
