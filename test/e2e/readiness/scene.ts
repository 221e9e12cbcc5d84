import { refOf } from '../../../src/base/object.ts';
import { connect } from '../../../src/kube/connect.ts';
import { createTracker } from '../../../src/readiness/tracker.ts';
import { auditedRequests, cluster, eventually, freshNamespace, kubeconfig } from '../../support/cluster.ts';

/**
 * A namespace and a tracker for one test. The tracker connects as a user of its own, so that its requests can be
 * counted: an administrator, or one who has only `rules`.
 */
export async function scene({ onTestFinished }, { patience = {}, rules } = {}) {
  const namespace = await freshNamespace('readiness');
  const apply = (object) =>
    cluster.apply({ ...object, metadata: { ...object.metadata, namespace } }, { fieldManager: 'helm' });
  const connection = await connect({ kubeconfig, asUser: namespace, asGroups: rules ? [] : ['system:masters'] });
  if (rules) {
    const apiGroup = 'rbac.authorization.k8s.io';
    const common = { apiVersion: `${apiGroup}/v1`, metadata: { name: 'deployer' } };
    await apply({
      ...common,
      kind: 'Role',
      rules: [...rules, { apiGroups: [''], resources: ['configmaps'], verbs: ['list'] }],
    });
    const roleRef = { apiGroup, kind: 'Role', name: 'deployer' };
    await apply({ ...common, kind: 'RoleBinding', roleRef, subjects: [{ kind: 'User', name: namespace }] });
    await eventually(() => connection.list({ apiVersion: 'v1', kind: 'ConfigMap', namespace }).catch(() => false));
  }

  const events = [];
  const tracker = createTracker(connection, (event) => events.push(event), patience);
  const stop = new AbortController();
  onTestFinished(() => {
    tracker.close();
    connection.close();
  });
  const ready = (object, options) => tracker.ready(object, { policy: {}, signal: stop.signal, ...options });
  return {
    namespace,
    tracker,
    events,
    stop,
    apply,
    ready,
    deploy: async (object, options) => ready(await apply(object), options),
    /** Starts a wait, whose `outcome` is `waiting` until it is `ready` or the error. */
    begin(object, options) {
      const wait = { outcome: 'waiting' };
      wait.done = ready(object, options)
        .then(
          () => 'ready',
          (error) => error,
        )
        .then((outcome) => Object.assign(wait, { outcome }).outcome);
      return wait;
    },
    said: (text) => eventually(() => events.some(({ status }) => status?.includes(text))),
    lines: () => events.filter(({ type }) => type === 'log').map(({ line }) => line),
    requests: async () =>
      (await auditedRequests({ user: namespace }))
        .filter(({ resource }) => resource)
        .map((r) => `${r.verb} ${r.resource}`),
  };
}

export function setStatus(object, status) {
  return cluster.patch(refOf(object), 'merge', { status }, { subresource: 'status', fieldManager: 'operator' });
}

export function workload(kind, name, image, spec = {}, podSpec = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image }], ...podSpec } };
  const selector = { matchLabels: labels };
  return { apiVersion: 'apps/v1', kind, metadata: { name }, spec: { selector, template, ...spec } };
}

export const deployment = (...rest) => workload('Deployment', ...rest);

export function job(name, image, spec = {}) {
  const template = { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image }] } };
  return { apiVersion: 'batch/v1', kind: 'Job', metadata: { name }, spec: { backoffLimit: 0, template, ...spec } };
}
