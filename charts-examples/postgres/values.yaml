image:
  repository: postgres
  # Default: the chart's appVersion.
  tag: ""

# The server reads these three only when it first fills its volume.
database: app
user: app
# Default: one is generated at the first install, and kept.
password: ""

storage:
  size: 1Gi
  # Default: the cluster's default class.
  className: ""

resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 512Mi
