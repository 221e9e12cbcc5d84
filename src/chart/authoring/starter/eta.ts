export const ETA_TEMPLATES: Readonly<Record<string, string>> = {
  'templates/_fullname.eta': `<% /* The name of the release's objects. Kubernetes allows a Service 63 characters. */
const parts = it.Release.Name === it.Chart.Name ? [it.Release.Name] : [it.Release.Name, it.Chart.Name];
-%>
<%= parts.join('-').replaceAll('.', '-').slice(0, 63).replace(/-$/, '') -%>
`,

  'templates/_selector-labels.eta': `<% /* A Deployment's selector cannot change, so these must stay the same in every version. */ -%>
app.kubernetes.io/name: <%= quote(it.Chart.Name) %>
app.kubernetes.io/instance: <%= quote(it.Release.Name) -%>
`,

  'templates/_labels.eta': `<%= include('_selector-labels') %>
app.kubernetes.io/version: <%= quote(it.Chart.AppVersion.replaceAll('+', '_')) -%>
`,

  'templates/deployment.yaml.eta': `<% const { image, env = {} } = it.Values; -%>
apiVersion: apps/v1
kind: Deployment
metadata:
  name: <%= quote(include('_fullname')) %>
  labels:<%= nindent(4, include('_labels')) %>
spec:
  replicas: <%= it.Values.replicaCount %>
  selector:
    matchLabels:<%= nindent(6, include('_selector-labels')) %>
  template:
    metadata:
      labels:<%= nindent(8, include('_labels')) %>
    spec:
      automountServiceAccountToken: false
      containers:
        - name: app
          image: "<%= image.repository %>:<%= image.tag || it.Chart.AppVersion %>"
          imagePullPolicy: <%= image.pullPolicy %>
<% if (Object.keys(env).length > 0) { -%>
          env:
<% for (const [name, value] of Object.entries(env)) { -%>
            - name: <%= quote(name) %>
              value: <%= quote(value) %>
<% } } -%>
          ports:
            - name: http
              containerPort: <%= it.Values.containerPort %>
          readinessProbe:
            httpGet:
              path: /
              port: http
          resources:<%= nindent(12, toYaml(it.Values.resources)) %>
          securityContext:<%= nindent(12, toYaml(it.Values.securityContext)) %>
`,

  'templates/service.yaml.eta': `apiVersion: v1
kind: Service
metadata:
  name: <%= quote(include('_fullname')) %>
  labels:<%= nindent(4, include('_labels')) %>
spec:
  type: <%= it.Values.service.type %>
  selector:<%= nindent(4, include('_selector-labels')) %>
  ports:
    - name: http
      port: <%= it.Values.service.port %>
      targetPort: http
`,

  'templates/ingress.yaml.eta': `<% const { enabled, className, host, annotations, tlsSecret } = it.Values.ingress; -%>
<% if (enabled) { -%>
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: <%= quote(include('_fullname')) %>
  labels:<%= nindent(4, include('_labels')) %>
  annotations:<%= nindent(4, toYaml(annotations)) %>
spec:
<% if (className) { -%>
  ingressClassName: <%= quote(className) %>
<% } -%>
<% if (tlsSecret) { -%>
  tls:
    - secretName: <%= quote(tlsSecret) %>
      hosts: [<%= quote(host) %>]
<% } -%>
  rules:
    - host: <%= quote(host) %>
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: <%= quote(include('_fullname')) %>
                port:
                  name: http
<% } -%>
`,

  'templates/NOTES.txt.eta': `To try it, run this and open http://localhost:8080:

  kubectl port-forward -n <%= it.Release.Namespace %> service/<%= include('_fullname') %> 8080:http
`,
};
