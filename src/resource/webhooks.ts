import { digObjects } from '../base/json.ts';
import { groupOf, type KubeObject } from '../base/object.ts';
import { isKind } from './resource.ts';

function covers(list: unknown, matches: (item: string) => boolean): boolean {
  return Array.isArray(list) && list.some((item) => String(item).startsWith('*') || matches(String(item)));
}

export function mayIntercept(
  configuration: KubeObject,
  { apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>,
): boolean {
  // A plural that does not begin with the kind's stem is rare, and a missed edge is made good by a retry.
  const stem = kind.toLowerCase().slice(0, -1);
  return digObjects(configuration, 'webhooks')
    .flatMap((webhook) => digObjects(webhook, 'rules'))
    .some(
      (rule) =>
        covers(rule.apiGroups, (group) => group === groupOf(apiVersion)) &&
        covers(rule.resources, (plural) => plural.startsWith(stem)),
    );
}

/** Whether it mutates pods or their claims on admission, or lets an operator set up what does. */
export function mayMutatePods(object: KubeObject): boolean {
  if (isKind(object, 'ClusterRole'))
    return digObjects(object, 'rules').some(
      (rule) =>
        covers(rule.apiGroups, (group) => group === 'admissionregistration.k8s.io') &&
        covers(rule.resources, (plural) => plural === 'mutatingwebhookconfigurations') &&
        covers(rule.verbs, (verb) => ['create', 'update', 'patch'].includes(verb)),
    );
  if (!isKind(object, 'MutatingWebhookConfiguration')) return isKind(object, 'MutatingAdmissionPolicyBinding');
  return ['Pod', 'PersistentVolumeClaim'].some((kind) => mayIntercept(object, { apiVersion: 'v1', kind }));
}
