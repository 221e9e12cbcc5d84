autoscaling:
  enabled: true
  minReplicas: 3
