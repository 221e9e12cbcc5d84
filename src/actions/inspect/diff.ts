import { abortable } from '../../base/abort.ts';
import { type JsonObject, sameJson } from '../../base/json.ts';
import type { KubeObject, ObjectRef } from '../../base/object.ts';
import type { Cluster } from '../../kube/types.ts';
import { scopeOf } from '../../plan/scope.ts';
import type { ReleaseRecord } from '../../release/record.ts';
import { diffFields, type PatchOperation, toPatch } from '../../resource/field-diff.ts';
import { maskSides, type Sides } from '../../resource/mask.ts';
import { createRedactor } from '../../resource/redact.ts';
import { releaseRedactor, secretsIn } from '../../resource/redactors.ts';
import type { Resource, Role } from '../../resource/resource.ts';
import { StoredReader } from '../release-state.ts';
import { decryptedIn } from './masking.ts';
import { type InspectOptions, readRevision } from './revision.ts';

export interface DiffOptions extends Omit<InspectOptions, 'revision'> {
  from: number;
  /** Default: the newest. */
  to?: number;
}

export interface DiffSide {
  revision: number;
  chart: { name: string; version: string; appVersion?: string };
}

export interface ObjectDifference extends ObjectRef {
  action: 'create' | 'update' | 'delete';
  role: Role;
  before?: KubeObject;
  after?: KubeObject;
  patch?: PatchOperation[];
}

/** What differs between two stored revisions, masked as a plan is. */
export interface RevisionDiff {
  name: string;
  namespace: string;
  from: DiffSide;
  to: DiffSide;
  /** Whether the chart's name or versions, the values or any object differ. */
  hasChanges: boolean;
  /** The user's values, if they differ. */
  values?: { before: JsonObject; after: JsonObject };
  changes: ObjectDifference[];
  unchanged: number;
}

type Mask = (sides: Sides) => Sides;

function sideOf({ version: revision, chart }: ReleaseRecord): DiffSide {
  const { name, version, appVersion } = chart.metadata;
  return { revision, chart: { name, version, appVersion } };
}

/** Hooks may share a name, as one for before and one for after an upgrade do, so repeats are paired in their order. */
function byIdentity(resources: readonly Resource[]): Map<string, Resource> {
  const counts = new Map<string, number>();
  return new Map(
    resources.map((resource) => {
      const identity = `${resource.role} ${resource.key}`;
      counts.set(identity, (counts.get(identity) ?? 0) + 1);
      return [`${identity} ${counts.get(identity)}`, resource];
    }),
  );
}

function differenceOf(old: Resource | undefined, current: Resource | undefined, mask: Mask): ObjectDifference[] {
  if (sameJson(old?.object, current?.object)) return [];
  const { ref, role } = (current ?? old) as Resource;
  const { before, after } = mask({ before: old?.object, after: current?.object });
  const action = !before ? 'create' : after ? 'update' : 'delete';
  return [{ action, ...ref, role, before, after, patch: before && after && toPatch(diffFields(before, after)) }];
}

function valuesDifference(from: ReleaseRecord, to: ReleaseRecord, mask: Mask): RevisionDiff['values'] {
  if (sameJson(from.config ?? {}, to.config ?? {})) return undefined;
  const asObject = ({ config }: ReleaseRecord): KubeObject => ({
    apiVersion: '',
    kind: '',
    metadata: {},
    values: config ?? {},
  });
  const { before, after } = mask({ before: asObject(from), after: asObject(to) });
  return { before: before?.values as JsonObject, after: after?.values as JsonObject };
}

/** Compares what two revisions stored. It does not look at live objects. */
export function diffRevisions(cluster: Cluster, options: DiffOptions): Promise<RevisionDiff> {
  return abortable(options.signal, async () => {
    const [first, second, discovery] = await Promise.all([
      readRevision(cluster, options, options.from),
      readRevision(cluster, options, options.to),
      cluster.discovery({ signal: options.signal }),
    ]);
    const { name, namespace } = first;
    const reader = new StoredReader({ namespace, isNamespaced: scopeOf(discovery, []) });
    const [oldRecord, newRecord, oldResources, newResources] = await Promise.all([
      first.record(),
      second.record(),
      reader.resourcesOf(first),
      reader.resourcesOf(second),
    ]);
    const [resources, decrypted] = [[...oldResources, ...newResources], decryptedIn(oldRecord, newRecord)];
    const redactObjects = releaseRedactor(resources, decrypted);
    // A value that ends up in a Secret is hidden among the values too, however short it is.
    const redactValues = createRedactor({ stored: [], decrypted: [...decrypted, ...secretsIn(resources)] });
    const maskWith =
      (redact: typeof redactObjects): Mask =>
      (sides) =>
        options.showSecrets ? sides : maskSides(sides, redact);

    const [old, current] = [byIdentity(oldResources), byIdentity(newResources)];
    const identities = [...new Set([...current.keys(), ...old.keys()])];
    const changes = identities.flatMap((key) => differenceOf(old.get(key), current.get(key), maskWith(redactObjects)));
    const values = valuesDifference(oldRecord, newRecord, maskWith(redactValues));
    const [from, to] = [sideOf(oldRecord), sideOf(newRecord)];
    const hasChanges = changes.length > 0 || values !== undefined || !sameJson(from.chart, to.chart);
    return { name, namespace, from, to, hasChanges, values, changes, unchanged: identities.length - changes.length };
  });
}
