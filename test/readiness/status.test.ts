import { expect, test } from 'vitest';
import { statusOf } from '../../src/readiness/status.ts';
import { condition, object, pod, workload } from './objects.ts';

const counts = (replicas, updatedReplicas, ready) => ({
  replicas,
  updatedReplicas,
  readyReplicas: ready,
  availableReplicas: ready,
});
const having = (...conditions) => ({ conditions });
const deadline = (lastUpdateTime) =>
  having(condition('Progressing', 'False', { reason: 'ProgressDeadlineExceeded', lastUpdateTime }));
const deployment = (status, spec) => workload('Deployment', status, spec);
const statefulSet = (status, spec) => workload('StatefulSet', status, spec);
const daemonSet = (desiredNumberScheduled, updatedNumberScheduled, numberAvailable, spec) =>
  workload('DaemonSet', { desiredNumberScheduled, updatedNumberScheduled, numberAvailable }, spec);
const job = (status, spec, metadata) => object('batch/v1', 'Job', spec, status, metadata);
const custom = (status, spec, metadata) => object('example.com/v1', 'Widget', spec, status, metadata);
const crd = (status) => object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {}, status);
const balancer = (status, spec) => object('v1', 'Service', { type: 'LoadBalancer', ...spec }, status);
const claim = (phase) => object('v1', 'PersistentVolumeClaim', {}, { phase });
const partition = (partition) => ({ updateStrategy: { rollingUpdate: { partition } } });
const onDelete = { updateStrategy: { type: 'OnDelete' } };
const deleting = { deletionTimestamp: '2026-01-01T00:00:00Z', finalizers: ['example.com/hold'] };
const isReady = having(condition('Ready', 'True'));
const notReady = having(condition('Ready', 'False', { reason: 'Issuing', message: 'one\nmoment' }));
const quota = having(condition('ReplicaFailure', 'True', { reason: 'FailedCreate', message: 'exceeded quota' }));

test.each([
  ['a finished Deployment', deployment(counts(3, 3, 3)), 'ready: 3 of 3 replicas ready'],
  ['the last generation’s success', deployment({ ...counts(3, 3, 3), observedGeneration: 1 }), 'waiting'],
  ['a new Deployment of no replicas', object('apps/v1', 'Deployment', { replicas: 0 }), 'waiting'],
  ['a Deployment scaled to zero', deployment({}, { replicas: 0 }), 'ready'],
  ['a Deployment scaling down', deployment(counts(5, 5, 5)), 'waiting: 2 old replicas'],
  ['a rollout under way', deployment(counts(4, 1, 3)), 'waiting: 1 of 3 replicas updated'],
  ['old pods that make up the number', deployment(counts(4, 3, 3)), 'waiting: 1 old replica still'],
  ['unready replicas', deployment(counts(3, 3, 1)), 'waiting: 1 of 3 replicas ready'],
  ['a paused Deployment', deployment({}, { paused: true }), 'ready: paused'],
  ['a missed deadline', deployment(deadline('1')), 'failed: ProgressDeadlineExceeded'],
  ['the last generation’s deadline', deployment({ ...deadline('1'), observedGeneration: 1 }), 'waiting'],
  ['a quota', deployment(quota), 'waiting: 0 of 3 replicas updated; FailedCreate: exceeded quota'],
  ['a finished StatefulSet', statefulSet(counts(3, 3, 3)), 'ready'],
  ['a StatefulSet under way', statefulSet(counts(3, 2, 3)), 'waiting'],
  ['a StatefulSet scaling down', statefulSet(counts(4, 4, 4)), 'waiting'],
  ['a finished partition', statefulSet(counts(3, 1, 3), partition(2)), 'ready'],
  ['an unfinished partition', statefulSet(counts(3, 1, 3), partition(1)), 'waiting'],
  ['a partition above the replicas', statefulSet(counts(3, 0, 3), partition(9)), 'ready'],
  ['minReadySeconds', statefulSet({ ...counts(3, 3, 3), availableReplicas: 2 }, { minReadySeconds: 5 }), 'waiting'],
  ['an OnDelete StatefulSet', statefulSet(counts(3, 0, 0), onDelete), 'ready'],
  ['a finished DaemonSet', daemonSet(3, 3, 3), 'ready'],
  ['a DaemonSet that fits no node', daemonSet(0, 0, 0), 'ready'],
  ['an outdated DaemonSet', daemonSet(3, 2, 3), 'waiting'],
  ['an unready DaemonSet', daemonSet(3, 3, 2), 'waiting'],
  ['an OnDelete DaemonSet', daemonSet(3, 0, 3, onDelete), 'ready'],
  ['a ReplicaSet', workload('ReplicaSet', counts(3, 0, 3)), 'ready'],
  ['a ReplicationController', { ...workload('ReplicationController', counts(3, 0, 2)), apiVersion: 'v1' }, 'waiting'],
  ['a complete Job', job(having(condition('Complete', 'True'))), 'ready'],
  ['a Job with retries left', job({ failed: 2 }), 'waiting: 0 of 1 complete, 2 failed'],
  ['a failed Job', job(having(condition('Failed', 'True', { reason: 'DeadlineExceeded' }))), 'failed: Deadline'],
  ['a Job that is being failed', job(having(condition('FailureTarget', 'True'))), 'failed'],
  ['a suspended Job', job({}, { suspend: true }), 'ready: suspended'],
  ['a complete Job being cleaned up', job(having(condition('Complete', 'True')), {}, deleting), 'ready'],
  ['a ready Pod', pod('a', { phase: 'Running', ...isReady }), 'ready'],
  ['a succeeded Pod', pod('a', { phase: 'Succeeded' }), 'ready'],
  ['an evicted Pod', pod('a', { phase: 'Failed', reason: 'Evicted' }), 'failed: Evicted'],
  ['a Pod with no node', pod('a', having(condition('PodScheduled', 'False', { reason: 'Full' }))), 'waiting: Full'],
  ['a bound claim', claim('Bound'), 'ready'],
  ['a pending claim', claim('Pending'), 'waiting'],
  ['a lost claim', claim('Lost'), 'failed'],
  ['a plain Service', object('v1', 'Service'), 'ready'],
  ['a load balancer with no address', balancer({ loadBalancer: {} }), 'waiting'],
  ['a load balancer', balancer({ loadBalancer: { ingress: [{ hostname: 'a' }] } }), 'ready'],
  ['a load balancer with external IPs', balancer({}, { externalIPs: ['192.0.2.1'] }), 'ready'],
  ['a new CRD', crd({ conditions: null }), 'waiting'],
  ['an established CRD', crd(having(condition('Established', 'True'))), 'ready'],
  ['a CRD whose names are taken', crd(having(condition('NamesAccepted', 'False'))), 'failed'],
  ['an APIService', object('apiregistration.k8s.io/v1', 'APIService', {}, notReady), 'ready'],
  ['a budget', object('policy/v1', 'PodDisruptionBudget', {}, { observedGeneration: 1 }), 'ready'],
  ['a deleted object', object('v1', 'Secret', {}, {}, deleting), 'waiting: being deleted, held by finalizers: example'],
  ['a custom kind named like a built-in', { ...custom(isReady), kind: 'Deployment' }, 'ready'],
  ['a custom kind under k8s.io', object('gateway.networking.k8s.io/v1', 'Gateway', {}, notReady), 'waiting'],
  ['no status', custom(undefined), 'ready'],
  ['a status from defaults', custom({ observedGeneration: -1 }, {}, { managedFields: [{ manager: 'helm' }] }), 'ready'],
  ['a written status', custom(notReady, {}, { managedFields: [{ subresource: 'status' }] }), 'waiting'],
  ['Ready', custom(isReady), 'ready'],
  ['not Ready', custom(notReady), 'waiting: Ready is False: Issuing: one moment'],
  ['suspended', custom(notReady, { suspend: true }), 'ready'],
  ['an outdated status', custom({ ...isReady, observedGeneration: 1 }), 'waiting'],
  ['a generation as text', custom({ ...isReady, observedGeneration: '1' }), 'waiting'],
  ['an outdated condition', custom(having(condition('Ready', 'True', { observedGeneration: 1 }))), 'waiting'],
  ['Reconciling', custom(having(condition('Ready', 'True'), condition('Reconciling', 'True'))), 'waiting'],
  ['Stalled', custom(having(condition('Stalled', 'True'))), 'failed'],
  ['an outdated stall', custom({ ...having(condition('Stalled', 'True')), observedGeneration: 1 }), 'waiting'],
  ['Ready over other conditions', custom(having(condition('Synced', 'False'), condition('Ready', 'True'))), 'ready'],
  ['not Available', custom(having(condition('Available', 'False'))), 'waiting'],
  ['a run under way', custom(having(condition('Succeeded', 'Unknown'))), 'waiting'],
  ['a failed run', custom(having(condition('Succeeded', 'False'))), 'failed'],
  ['unknown conditions', custom(having(condition('Sparkling', 'False'))), 'ready'],
  ['a pending phase', custom({ phase: 'Provisioning' }), 'waiting'],
  ['a failed phase', custom({ state: 'failed', message: 'no disk' }), 'failed: state is failed: no disk'],
  ['an unknown phase', custom({ phase: 'Sparkling' }), 'ready'],
  ['a status of odd shape', custom({ conditions: 'many', phase: 3, observedGeneration: null }), 'ready'],
])('%s', (_, subject, expected) => {
  const { state, message } = statusOf(subject);
  expect(`${state}: ${message}`.slice(0, expected.length)).toBe(expected);
});

test('a missed deadline counts only if it came after the write', () => {
  const applied = deployment({ ...deadline('1'), observedGeneration: 1 });
  expect(statusOf(deployment(deadline('1')), {}, { applied }).state).toBe('waiting');
  expect(statusOf(deployment(deadline('2')), {}, { applied }).state).toBe('failed');
});

test.each([
  ['a running Pod', pod('a', { phase: 'Running', ...isReady }), 'waiting'],
  ['a succeeded Pod', pod('a', { phase: 'Succeeded' }), 'ready'],
  ['a suspended Job', job({}, { suspend: true }), 'waiting'],
  ['a Deployment', deployment({}), 'ready'],
  ['a new CRD', crd({}), 'waiting'],
])('as a hook, %s', (_, subject, state) => {
  expect(statusOf(subject, {}, { hook: true }).state).toBe(state);
});

test.each([
  [undefined, 'waiting'],
  [{ ...isReady, shards: [{ up: true }, { up: false }] }, 'waiting'],
  [{ ...notReady, shards: [{ up: true }, { up: true }] }, 'ready'],
  [{ shards: [{ up: true }], observedGeneration: 1 }, 'waiting'],
  [{ shards: [{ up: true }], code: 7 }, 'failed'],
  [{ code: 7, observedGeneration: 1 }, 'waiting'],
])('with ready-when and failed-when, %j is %s', (status, state) => {
  const policy = {
    readyWhen: { path: '.status.shards[*].up', value: 'true' },
    failedWhen: { path: '.status.code', value: '7' },
  };
  expect(statusOf(custom(status), policy).state).toBe(state);
});
