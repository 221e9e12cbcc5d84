# Ignored when autoscaling is on.
replicas: 2

image:
  repository: nginxinc/nginx-unprivileged
  # Default: the chart's appVersion.
  tag: ""

# The page that is served. Changing it rolls the pods.
message: Hello from davit

service:
  type: ClusterIP
  port: 80

ingress:
  # An Ingress is made when this is set.
  host: ""
  className: ""
  # The Secret that holds the host's certificate.
  tlsSecret: ""

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  targetCPU: 70

resources:
  requests:
    cpu: 50m
    memory: 32Mi
  limits:
    memory: 128Mi
