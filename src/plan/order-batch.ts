import { groupBy } from '../base/collections.ts';
import { dig, digObjects } from '../base/json.ts';
import { type KubeObject, keyOf } from '../base/object.ts';
import { podSpecOf } from '../resource/pod-spec.ts';
import { referencesOf } from '../resource/references.ts';
import { isCustom, isKind, isWebhookConfiguration } from '../resource/resource.ts';
import { mayIntercept } from '../resource/webhooks.ts';
import type { Step, StepGraph } from './step-graph.ts';
import type { Write } from './task-steps.ts';

/** A pod is admitted against these, or is told of them when it starts. */
const SURROUNDINGS = ['ResourceQuota', 'LimitRange', 'NetworkPolicy', 'Service'];

/** A claim, pod or Ingress that names none of these is given one as it is made, and keeps it. */
const DEFAULTS = ['PersistentVolume', 'StorageClass', 'PriorityClass', 'IngressClass'];

function objectOf({ task }: Write): KubeObject {
  return task.resource.object;
}

function stepsOf(writes: readonly Write[]): Step[] {
  return writes.map(({ step }) => step);
}

function accountKey(name: unknown, namespace: unknown): string {
  return keyOf({ apiVersion: 'v1', kind: 'ServiceAccount', name: String(name), namespace: String(namespace) });
}

function orderByReferences(graph: StepGraph, writes: readonly Write[]): void {
  const byKey = new Map(writes.map(({ task, step }) => [task.resource.key, step]));
  const grants = writes
    .filter((write) => isKind(objectOf(write), 'RoleBinding', 'ClusterRoleBinding'))
    .flatMap((write) =>
      digObjects(objectOf(write), 'subjects')
        .filter(({ kind }) => kind === 'ServiceAccount')
        .map(({ name, namespace = write.task.resource.ref.namespace }) => ({
          account: accountKey(name, namespace),
          step: write.step,
        })),
    );
  const grantsByAccount = groupBy(grants, ({ account }) => account);

  // An account and its token may name each other. The first edge stands, and it is the token that cannot do without.
  const isSecret = (write: Write): number => Number(isKind(objectOf(write), 'Secret'));
  for (const { task, step } of writes.toSorted((a, b) => isSecret(b) - isSecret(a))) {
    const { object, ref } = task.resource;
    for (const { key, kind } of referencesOf(object, ref.namespace))
      graph.prefer(step, byKey.get(key), `uses the ${kind}`);
    const pod = podSpecOf(object);
    if (!pod) continue;
    const account = accountKey(pod.serviceAccountName || pod.serviceAccount || 'default', ref.namespace);
    graph.prefer(step, byKey.get(account), 'uses the ServiceAccount');
    for (const grant of grantsByAccount.get(account) ?? [])
      graph.prefer(step, grant.step, 'its ServiceAccount gets these rights');
  }
}

function orderByDefaults(graph: StepGraph, writes: readonly Write[]): void {
  const takesDefaults = (object: KubeObject): boolean =>
    isKind(object, 'PersistentVolumeClaim', 'Ingress') || isCustom(object) || podSpecOf(object) !== undefined;
  const takers = writes.filter((write) => takesDefaults(objectOf(write)));
  const defaults = writes.filter((write) => isKind(objectOf(write), ...DEFAULTS));
  preferAll(graph, stepsOf(takers), stepsOf(defaults), 'volumes and classes');
}

function orderByNamespace(graph: StepGraph, writes: readonly Write[]): void {
  for (const [namespace, inside] of groupBy(writes, ({ task }) => task.resource.ref.namespace)) {
    const workloads = inside.filter((write) => podSpecOf(objectOf(write)));
    if (workloads.length === 0) continue;
    const surroundings = inside.filter((write) => isKind(objectOf(write), ...SURROUNDINGS));
    preferAll(graph, stepsOf(workloads), stepsOf(surroundings), `Services and policies of ${namespace}`);
  }
}

/** Through a gate, so that the edges number the sum and not the product. */
function preferAll(graph: StepGraph, later: readonly Step[], earlier: readonly Step[], label: string): void {
  if (later.length === 0 || earlier.length === 0) return;
  const gate = earlier.length === 1 ? earlier[0] : graph.add({ type: 'gate', label });
  for (const step of earlier) if (gate) graph.prefer(gate, step, '');
  for (const step of later) graph.prefer(step, gate, label);
}

/**
 * A new webhook that the release serves itself would block the objects that its own backend needs, so it follows
 * the built-in kinds, as in Helm. Any other comes before all that it matches.
 */
function orderByWebhooks(graph: StepGraph, writes: readonly Write[]): void {
  const configurations = writes.filter((write) => isWebhookConfiguration(objectOf(write)));
  const others = writes.filter((write) => !isWebhookConfiguration(objectOf(write)));
  const builtIn = others.filter((write) => !isCustom(objectOf(write)));
  const hasWorkloads = builtIn.some((write) => podSpecOf(objectOf(write)));
  for (const write of configurations) {
    const configuration = objectOf(write);
    const callsService = digObjects(configuration, 'webhooks').some((webhook) =>
      dig(webhook, 'clientConfig', 'service'),
    );
    const followsBackend = callsService && hasWorkloads;
    if (followsBackend) preferAll(graph, [write.step], stepsOf(builtIn), "the webhook's backend");
    for (const other of others) {
      if (followsBackend && !isCustom(objectOf(other))) continue;
      if (mayIntercept(configuration, objectOf(other))) graph.prefer(other.step, write.step, 'the webhook checks it');
    }
  }
}

/** The soft edges among writes that may otherwise all run at once. */
export function orderBatch(graph: StepGraph, writes: readonly Write[]): void {
  orderByReferences(graph, writes);
  orderByDefaults(graph, writes);
  orderByNamespace(graph, writes);
  orderByWebhooks(graph, writes);
  // An operator acts on its object at once, and may not look again for a Secret that comes a moment later.
  const custom = writes.filter((write) => isCustom(objectOf(write)));
  const inputs = writes.filter((write) => isKind(objectOf(write), 'Secret', 'ConfigMap', 'ServiceAccount'));
  preferAll(graph, stepsOf(custom), stepsOf(inputs), 'configuration');
}
