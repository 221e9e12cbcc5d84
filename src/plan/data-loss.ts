import { groupBy, listSome, memoize } from '../base/collections.ts';
import { dig, digNumber, digObjects } from '../base/json.ts';
import { describeRef, type KubeObject, keyOf, refOf } from '../base/object.ts';
import { type Cluster, type Discovery, isKubeError } from '../kube/types.ts';
import { droppedByCrdChange } from '../resource/crd.ts';
import { belongsToRelease } from '../resource/ownership.ts';
import { asksToBeKept } from '../resource/policy.ts';
import { isCrd, isKind, type Resource, runsOnce } from '../resource/resource.ts';
import { WITHOUT_CRDS } from './faults.ts';
import type { Intent } from './intent.ts';
import { occupantsOf, strangersAmong } from './occupants.ts';
import type { Leftover, Removal } from './removals.ts';
import type { Task } from './task.ts';

function deletesClaims(statefulSet: KubeObject, when: 'whenDeleted' | 'whenScaled'): boolean {
  const hasClaims = digObjects(statefulSet, 'spec', 'volumeClaimTemplates').length > 0;
  return hasClaims && dig(statefulSet, 'spec', 'persistentVolumeClaimRetentionPolicy', when) === 'Delete';
}

function shedsClaims(live: KubeObject, planned: KubeObject): boolean {
  const startOf = (set: KubeObject): number => digNumber(set, 'spec', 'ordinals', 'start') ?? 0;
  const endOf = (set: KubeObject): number => startOf(set) + (digNumber(set, 'spec', 'replicas') ?? 1);
  return deletesClaims(planned, 'whenScaled') && (startOf(planned) > startOf(live) || endOf(planned) < endOf(live));
}

/** Finds what a plan would destroy that no later deploy can bring back. */
export class LossFinder {
  readonly #cluster: Cluster;
  readonly #discovery: Discovery;
  readonly #intent: Intent;
  readonly #signal: AbortSignal;
  readonly #doomed: Set<string | undefined>;

  constructor(
    cluster: Cluster,
    discovery: Discovery,
    intent: Intent,
    removals: readonly Removal[],
    signal: AbortSignal,
  ) {
    this.#cluster = cluster;
    this.#discovery = discovery;
    this.#intent = intent;
    this.#signal = signal;
    this.#doomed = new Set(removals.map(({ live }) => live.metadata.uid));
  }

  async ofTask({ decision, live, planned, seen, resource }: Task): Promise<string | undefined> {
    if (!live || seen.state === 'terminating') return undefined;
    if (decision.action === 'recreate' || decision.deleteOnSuccess || decision.deleteOnFailure)
      return this.ofDeletion(live, resource);
    if (decision.action === 'skip') return undefined;
    if (isKind(live, 'StatefulSet'))
      return shedsClaims(live, planned) ? 'the claims of the pods that it removes are deleted' : undefined;
    if (!isCrd(live)) return undefined;
    const dropped = droppedByCrdChange(live, planned);
    if (dropped.length === 0) return undefined;
    return `it drops ${listSome(dropped)}${resource.role === 'crd' ? `; ${WITHOUT_CRDS}` : ''}`;
  }

  async ofDeletion(object: KubeObject, { policy, role }: Resource): Promise<string | undefined> {
    if (isKind(object, 'PersistentVolumeClaim')) return 'the data in its volume may be deleted with it';
    if (isKind(object, 'PersistentVolume')) return 'the data in the volume may be deleted with it';
    if (isCrd(object) || isKind(object, 'Namespace')) return this.#contents(object);
    if (policy.propagation === 'Orphan') return undefined;
    if (isKind(object, 'StatefulSet') && deletesClaims(object, 'whenDeleted')) return 'its claims are deleted with it';
    // A pod's own claims are scratch space, and an uninstall asks for no consent.
    if (role === 'hook' || runsOnce(object) || this.#intent.operation === 'uninstall') return undefined;
    const owned = (await this.#claimsByOwner(object.metadata.namespace)).get(object.metadata.uid);
    return owned && `Kubernetes deletes with it ${listSome(owned.map(({ name }) => name))}`;
  }

  readonly #claimsByOwner = memoize(async (namespace: string | undefined) => {
    const collection = { apiVersion: 'v1', kind: 'PersistentVolumeClaim', namespace };
    const claims = await this.#cluster
      .list(collection, { metadataOnly: true, signal: this.#signal })
      .catch((error: unknown) => {
        if (isKubeError(error, 403)) return [];
        throw error;
      });
    const links = claims.flatMap((claim) =>
      (claim.metadata.ownerReferences ?? []).map(({ uid }) => ({ uid, name: describeRef(refOf(claim)) })),
    );
    return groupBy<(typeof links)[number], string | undefined>(links, ({ uid }) => uid);
  });

  /** What a CRD or Namespace holds that would go with it. */
  async #contents(container: KubeObject): Promise<string | undefined> {
    const occupants = await occupantsOf(
      this.#cluster,
      this.#discovery,
      container,
      this.#doomed.size * 4 + 500,
      this.#signal,
    );
    // Outside an uninstall, a CRD's objects are data even if the release made them.
    const countsAll = isCrd(container) && this.#intent.operation !== 'uninstall';
    const hooks = new Set(this.#intent.held.filter(({ role }) => role === 'hook').map(({ key }) => key));
    const isOwn = (object: KubeObject): boolean =>
      this.#isOwnRecord(object) || (hooks.has(keyOf(refOf(object))) && !asksToBeKept(object));
    const names = countsAll
      ? occupants.objects.map((object) => describeRef(refOf(object)))
      : strangersAmong(occupants, this.#doomed, isOwn);
    if (names.length > 0) return `it still holds ${listSome(names)}`;
    return occupants.incomplete ? 'it may hold objects that could not be listed' : undefined;
  }

  #isOwnRecord({ metadata: { labels, namespace } }: KubeObject): boolean {
    const { release } = this.#intent;
    return labels?.owner === 'helm' && labels.name === release?.name && namespace === release?.namespace;
  }
}

/**
 * Notes the losses on a plan's tasks and removals. An abandoned hook that holds data is left alone, and by an uninstall,
 * what holds other people's objects.
 */
export async function findDataLoss(
  finder: LossFinder,
  { operation }: Intent,
  tasks: readonly Task[],
  removals: readonly Removal[],
): Promise<{ removals: Removal[]; leftovers: Leftover[] }> {
  const assess = async (removal: Removal): Promise<Removal> => ({
    ...removal,
    dataLoss: await finder.ofDeletion(removal.live, removal.resource),
  });
  const [assessed] = await Promise.all([
    Promise.all(removals.map(assess)),
    Promise.all(
      tasks.map(async (task) => {
        task.dataLoss = await finder.ofTask(task);
      }),
    ),
  ]);
  const stays = ({ resource, live, dataLoss }: Removal): boolean =>
    dataLoss !== undefined &&
    (!belongsToRelease(resource) || (operation === 'uninstall' && (isCrd(live) || isKind(live, 'Namespace'))));
  return {
    removals: assessed.filter((removal) => !stays(removal)),
    leftovers: assessed.filter(stays).map(({ resource, dataLoss = '' }) => ({ resource, reason: dataLoss })),
  };
}
