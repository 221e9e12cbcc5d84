import { dig } from '../../base/json.ts';
import { describeRef } from '../../base/object.ts';
import { isKind, type Resource } from '../../resource/resource.ts';
import { finding, type LintFinding } from './findings.ts';
import { findRetiredApi } from './retired-apis.ts';

const LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;

/** The checks of one rendered object. `minor` is that of the Kubernetes to check against. */
export function lintObject(resource: Resource, minor: number): LintFinding[] {
  return resource.role === 'injection'
    ? []
    : [...lintName(resource), ...lintApi(resource.ref, resource.document.source, minor), ...lintSelector(resource)];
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

export function lintApi(
  { apiVersion, kind }: { apiVersion: string; kind: string },
  file: string,
  minor: number,
): LintFinding[] {
  const retired = findRetiredApi(apiVersion, kind);
  if (!retired || minor < retired.deprecatedIn) return [];
  const api = `${apiVersion} ${kind}`;
  const when = `in Kubernetes v1.${retired.removedIn}`;
  const hint = retired.successor ? `use ${retired.successor}` : 'it has no successor';
  return minor < retired.removedIn
    ? [finding('warning', file, `${api} is deprecated, and is removed ${when}`, hint)]
    : [finding('error', file, `${api} was removed ${when}`, `${hint}; for an older cluster, give --kube-version`)];
}

function lintSelector({ ref, object, document }: Resource): LintFinding[] {
  if (!isKind(ref, 'Deployment', 'ReplicaSet', 'DaemonSet', 'StatefulSet')) return [];
  if (['matchLabels', 'matchExpressions'].some((key) => dig(object, 'spec', 'selector', key) !== undefined)) return [];
  const message = `${describeRef(ref)} has no spec.selector with matchLabels or matchExpressions`;
  return [finding('error', document.source, message)];
}
