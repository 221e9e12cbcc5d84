import { uniqueName } from './cluster.ts';

/** Builders of small objects for test charts. */

export const configMap = (name, data = { a: '1' }, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data,
});

export const secret = (name, stringData, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, ...metadata },
  stringData,
});

export const namespaceObject = (name) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });

export const service = (name, spec = {}) => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name },
  spec: { selector: { app: name }, ports: [{ name: 'http', port: 80 }], ...spec },
});

export const claim = (name, storage = '1Gi', metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'PersistentVolumeClaim',
  metadata: { name, ...metadata },
  spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } },
});

function podTemplate(name, { image = 'app:1', container = {}, pod = {} }) {
  return { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'app', image, ...container }], ...pod } };
}

const workload =
  (kind) =>
  (name, options = {}) => ({
    apiVersion: 'apps/v1',
    kind,
    metadata: { name },
    spec: { selector: { matchLabels: { app: name } }, template: podTemplate(name, options), ...options.spec },
  });

/** Options: `image`, and further fields for `container`, `pod` and `spec`. */
export const deployment = workload('Deployment');
export const statefulSet = workload('StatefulSet');

export const job = (name, options = {}) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name },
  spec: {
    backoffLimit: 0,
    template: podTemplate(name, { ...options, pod: { restartPolicy: 'Never', ...options.pod } }),
  },
});

export const autoscaler = (name, apiVersion = 'autoscaling/v2') => ({
  apiVersion,
  kind: 'HorizontalPodAutoscaler',
  metadata: { name },
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name }, minReplicas: 1, maxReplicas: 9 },
});

export const annotated = (object, annotations) => ({
  ...object,
  metadata: { ...object.metadata, annotations: { ...object.metadata.annotations, ...annotations } },
});

/** With `davit.dev/` annotations. */
export const withPolicy = (object, policy) =>
  annotated(
    object,
    Object.fromEntries(Object.entries(policy).map(([name, value]) => [`davit.dev/${name}`, String(value)])),
  );

export const hook = (object, events, { weight = undefined, deletePolicy = undefined } = {}) =>
  annotated(object, {
    'helm.sh/hook': events,
    'helm.sh/hook-weight': weight?.toString(),
    'helm.sh/hook-delete-policy': deletePolicy,
  });

export const kept = (object) => annotated(object, { 'helm.sh/resource-policy': 'keep' });

/** A custom kind in a group of its own. `crd` takes the string fields of its spec, `definition` a whole schema's. */
export function customKind() {
  const group = `${uniqueName('group')}.example.com`;
  const apiVersion = `${group}/v1`;
  const definition = (properties, versions = ['v1'], subresources = { status: {} }) => ({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `widgets.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: versions.map((name) => ({
        name,
        served: true,
        storage: name === 'v1',
        subresources,
        schema: { openAPIV3Schema: { type: 'object', properties } },
      })),
    },
  });
  const strings = (fields) => Object.fromEntries(fields.map((field) => [field, { type: 'string' }]));
  return {
    apiVersion,
    crdName: `widgets.${group}`,
    definition,
    crd: (fields = ['size'], versions?) =>
      definition({ spec: { type: 'object', properties: strings(fields) } }, versions),
    widget: (name, spec = { size: 's' }) => ({ apiVersion, kind: 'Widget', metadata: { name }, spec }),
  };
}
