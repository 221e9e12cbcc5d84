image: nginx

# Each site gets a ConfigMap, a Deployment and a Service.
sites:
  shop:
    replicas: 2
    page: <h1>Fish & chips</h1>
  blog:
    page: <h1>News</h1>

resources:
  requests:
    cpu: 10m
    memory: 32Mi
