import { DavitError } from '../../base/errors.ts';
import type { GoObject, ValueList } from '../../base/value.ts';
import { typedList } from '../../template/functions/go-types.ts';
import type { RenderInput } from '../types.ts';
import { GoStruct } from './go-struct.ts';

/** What Helm 4.2.0 assumes without a cluster, in its order. */
const OFFLINE_VERSION = 'v1.36.0';
const OFFLINE_APIS = `admissionregistration.k8s.io v1 v1alpha1 v1beta1
internal.apiserver.k8s.io v1alpha1
apps v1 v1beta1 v1beta2
authentication.k8s.io v1 v1alpha1 v1beta1
authorization.k8s.io v1 v1beta1
autoscaling v1 v2
batch v1 v1beta1
certificates.k8s.io v1 v1beta1 v1alpha1
coordination.k8s.io v1alpha2 v1beta1 v1
discovery.k8s.io v1 v1beta1
events.k8s.io v1 v1beta1
extensions v1beta1
flowcontrol.apiserver.k8s.io v1 v1beta1 v1beta2 v1beta3
networking.k8s.io v1 v1beta1
node.k8s.io v1 v1alpha1 v1beta1
policy v1 v1beta1
rbac.authorization.k8s.io v1 v1beta1 v1alpha1
resource.k8s.io v1 v1beta2 v1beta1 v1alpha3
scheduling.k8s.io v1alpha2 v1beta1 v1
storage.k8s.io v1beta1 v1 v1alpha1
storagemigration.k8s.io v1beta1
apiextensions.k8s.io v1beta1 v1`;

export interface KubeVersion {
  /** As given, such as `v1.34.3-gke.1`. */
  full: string;
  /** Only the numbers, such as `v1.34.3`. */
  plain: string;
  major: string;
  minor: string;
}

export function kubeVersionOf({ kubeVersion }: RenderInput): KubeVersion {
  const given = typeof kubeVersion === 'object' ? kubeVersion.gitVersion : kubeVersion || OFFLINE_VERSION;
  const [, numbers, major, minor] = /^v?((0|[1-9]\d*)\.(\d+)(?:\.\d+)*)/.exec(given) ?? [];
  if (major === undefined || minor === undefined) {
    throw new DavitError('usage', `${JSON.stringify(given)} is not a Kubernetes version`, {
      hint: 'write it like 1.34 or v1.34.3',
    });
  }
  const version = { full: given.replace(/^v?/, 'v'), plain: `v${numbers}`, major, minor };
  return typeof kubeVersion === 'object' ? { ...version, major: kubeVersion.major, minor: kubeVersion.minor } : version;
}

/** `.Capabilities`. */
export function capabilitiesOf(input: RenderInput): GoObject {
  const { full, plain, major, minor } = kubeVersionOf(input);
  // Helm cuts the suffix only from a version that was typed.
  const normalized = typeof input.kubeVersion === 'object' ? '' : plain;
  const KubeVersion = new GoStruct('common.KubeVersion', {
    fields: { Version: full, Major: major, Minor: minor },
    printed: [full, normalized, major, minor],
    methods: { GitVersion: () => full, String: () => normalized || full },
  });
  const HelmVersion = new GoStruct('version.BuildInfo', {
    fields: {
      Version: 'v4.2.0',
      GitCommit: '06468084e85c244c712834933d25ea232a4c2093',
      GitTreeState: 'clean',
      GoVersion: 'go1.26.3',
      KubeClientVersion: 'v1.36',
    },
    keyOf: (field) => field.replace(/\B[A-Z]/g, '_$&').toLowerCase(),
  });
  const APIVersions = versionSet([...(input.apiVersions ?? offlineApiVersions()), ...(input.extraApiVersions ?? [])]);
  const capabilities: GoObject = new GoStruct('*common.Capabilities', {
    fields: { KubeVersion, APIVersions, HelmVersion },
    methods: { Copy: () => capabilities },
  });
  return capabilities;
}

function versionSet(versions: string[]): ValueList {
  const list = typedList('common.VersionSet', versions);
  const has = (self: ValueList, version: string): boolean => self.includes(version);
  list.methods = new Map([['Has', { params: ['string'], call: has }]]);
  return list;
}

export function offlineApiVersions(): string[] {
  const grouped = OFFLINE_APIS.split('\n').flatMap((line) => {
    const [group, ...versions] = line.split(' ');
    return versions.map((version) => `${group}/${version}`);
  });
  return ['v1', ...grouped];
}
