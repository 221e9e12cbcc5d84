import { dig } from '../../base/json.ts';
import { describeRef } from '../../base/object.ts';
import { isKind, type Resource } from '../../resource/resource.ts';
import { finding, type LintFinding } from './findings.ts';
import { findRetiredApi } from './retired-apis.ts';

/** The minor version of the Kubernetes to check against, and whether the user chose it. */
export interface Target {
  minor: number;
  isChosen: boolean;
}

const LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;

/** The checks of one rendered object. */
export function lintObject(resource: Resource, target: Target): LintFinding[] {
  return resource.role === 'injection'
    ? []
    : [...lintName(resource), ...lintApi(resource, target), ...lintSelector(resource)];
}

/** The rule that the name breaks, if any. */
function brokenNameRule({ ref }: Resource): string | undefined {
  const { name } = ref;
  if (isKind(ref, 'CertificateSigningRequest')) return undefined;
  if (isKind(ref, 'Role', 'ClusterRole', 'RoleBinding', 'ClusterRoleBinding')) {
    return /[/%]|^\.\.?$/.test(name) ? 'no / or %' : undefined;
  }
  const isLabel = name.length <= 63 && LABEL.test(name);
  if (isKind(ref, 'Namespace')) return isLabel ? undefined : 'up to 63 lower-case letters, digits and inner dashes';
  if (isKind(ref, 'Service')) {
    return isLabel && /^[a-z]/.test(name)
      ? undefined
      : 'a letter, then up to 62 lower-case letters, digits and inner dashes';
  }
  const isSubdomain = name.length <= 253 && name.split('.').every((part) => LABEL.test(part));
  return isSubdomain ? undefined : 'up to 253 lower-case letters, digits, and inner dashes and dots';
}

function lintName(resource: Resource): LintFinding[] {
  const { ref, object, document } = resource;
  const rule = object.metadata.name ? brokenNameRule(resource) : undefined;
  if (!rule) return [];
  return [
    finding(
      'warning',
      document.source,
      `${JSON.stringify(ref.name)} is not a valid name for a ${ref.kind}`,
      `use ${rule}`,
    ),
  ];
}

/** A removed API is an error only for a chosen version: the chart may be meant for an older one than the default. */
function lintApi({ ref: { apiVersion, kind }, document }: Resource, target: Target): LintFinding[] {
  const retired = findRetiredApi(apiVersion, kind);
  if (!retired || target.minor < retired.deprecatedIn) return [];
  const isGone = target.minor >= retired.removedIn;
  const fate = isGone ? 'was removed' : 'is deprecated, and is removed';
  const message = `${apiVersion} ${kind} ${fate} in Kubernetes v1.${retired.removedIn}`;
  const hint = retired.successor ? `use ${retired.successor}` : 'it has no successor';
  return [finding(isGone && target.isChosen ? 'error' : 'warning', document.source, message, hint)];
}

function lintSelector({ ref, object, document }: Resource): LintFinding[] {
  if (!isKind(ref, 'Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet')) return [];
  if (['matchLabels', 'matchExpressions'].some((key) => dig(object, 'spec', 'selector', key) !== undefined)) return [];
  const message = `${describeRef(ref)} has no spec.selector with matchLabels or matchExpressions`;
  return [finding('error', document.source, message)];
}
