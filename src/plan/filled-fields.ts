import { dig, digObjects, type Json, type JsonPathSteps, sameJson } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { AKS_ENFORCER, appliedFields, BY_HAND, holdsPath, managersOf } from '../resource/managed-fields.ts';
import { FIELD_MANAGER, isOwnedBy } from '../resource/ownership.ts';
import { isCustom, isKind, isWebhookConfiguration } from '../resource/resource.ts';
import type { WriteSpec } from './write-spec.ts';

const SELECTOR = ['spec', 'selector'];

/** Admission fills these in as the object is made, and never again. */
const CLASS_FIELDS = new Map([
  ['PersistentVolumeClaim', 'storageClassName'],
  ['Ingress', 'ingressClassName'],
  ['Service', 'loadBalancerClass'],
]);

/** As a label or an annotation, it makes AKS leave a webhook configuration alone. */
const AKS_OPT_OUT = 'admissions.enforcer/disabled';

/** What AKS otherwise adds to each `namespaceSelector`: key, operator and values. */
const AKS_EXCLUSIONS = [
  ['control-plane', 'NotIn', ['true']],
  ['kubernetes.azure.com/managedby', 'NotIn', ['aks']],
];

/** A class that Helm 4 came to own by applying null, and a controller's key in a Service's selector. */
function filledSpecPaths({ resource: { object }, release, earlier }: WriteSpec, live: KubeObject): JsonPathSteps[] {
  const field = isCustom(object) ? undefined : CLASS_FIELDS.get(object.kind);
  if (!field) return [];
  // The keys of a former owner's selector would match none of this release's pods.
  const sharesSelector =
    earlier.length > 0 &&
    release !== undefined &&
    isOwnedBy(live, release) &&
    dig(object, ...SELECTOR) !== undefined &&
    isKind(object, 'Service') &&
    !managersOf(live, SELECTOR).some((manager) => BY_HAND.test(manager));
  const keys = sharesSelector ? Object.keys(dig(live, ...SELECTOR) ?? {}) : [];
  const ownsClass = holdsPath(appliedFields(live, FIELD_MANAGER), live, ['spec', field]);
  return [...keys.map((key) => [...SELECTOR, key]), ...(ownsClass ? [['spec', field]] : [])].filter((path) =>
    [object, ...earlier].every((version) => dig(version, ...path) === undefined),
  );
}

/** The webhooks' namespace selectors that differ from the chart's only by what AKS has added. */
function enforcedSelectors(object: KubeObject, live: KubeObject): JsonPathSteps[] {
  const { labels, annotations } = object.metadata;
  if ([labels, annotations].some((marks) => marks?.[AKS_OPT_OUT] === 'true')) return [];
  const withoutExclusions = (selector: Json | undefined): Json => [
    dig(selector, 'matchLabels') ?? {},
    digObjects(selector, 'matchExpressions')
      .map(({ key = '', operator = '', values }) => [key, operator, values ?? []])
      .filter((one) => !AKS_EXCLUSIONS.some((known) => sameJson(one, known))),
  ];
  return digObjects(object, 'webhooks').flatMap(({ name, namespaceSelector }, index) => {
    const livePath = [
      'webhooks',
      digObjects(live, 'webhooks').findIndex((one) => one.name === name),
      'namespaceSelector',
    ];
    const liveSelector = dig(live, ...livePath);
    const isEnforced =
      namespaceSelector &&
      liveSelector &&
      managersOf(live, livePath).includes(AKS_ENFORCER) &&
      sameJson(withoutExclusions(namespaceSelector), withoutExclusions(liveSelector));
    return isEnforced ? [['webhooks', index, 'namespaceSelector']] : [];
  });
}

/** What the cluster has filled in, and an apply would remove or reset: mostly, parts of values that are owned whole. */
export function filledPaths(spec: WriteSpec, live: KubeObject): JsonPathSteps[] {
  const { object } = spec.resource;
  return isWebhookConfiguration(object) ? enforcedSelectors(object, live) : filledSpecPaths(spec, live);
}
