import { groupBy } from '../base/collections.ts';
import { digNumber, sameJson } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import type { Cluster, Discovery } from '../kube/types.ts';
import { statusOf } from '../readiness/status.ts';
import { HELM_HOOK } from '../resource/annotations.ts';
import { contentOf } from '../resource/field-diff.ts';
import { belongsToRelease, isOwnedBy, ownerOf } from '../resource/ownership.ts';
import { asksToBeKept } from '../resource/policy.ts';
import { isCrd, isKind, type Resource, runsOnce } from '../resource/resource.ts';
import { type Circumstances, type Observation, recreationOf, type Subject } from './decide.ts';
import { type DryRun, DryRunner } from './dry-run.ts';
import { filledPaths } from './filled-fields.ts';
import type { Intent, PlanSettings } from './intent.ts';
import { type ReplicaRule, replicaRule } from './kept-fields.ts';
import { readLive } from './read-live.ts';
import { sentHash, stillHolds } from './receipts.ts';
import { objectToSend, type WriteSpec } from './write-spec.ts';

/** All that the cluster says about one object of the release. */
export interface Observed extends DryRun {
  resource: Resource;
  subject: Subject;
  /** With its metadata alone, if a receipt showed it to be up to date. */
  live: KubeObject | undefined;
  /** For its receipt. */
  sent: string;
  /** It exists, and the release has no claim to it. */
  isForeign: boolean;
  /** The server does not serve its kind at this version. */
  isUnserved: boolean;
}

const MOST_RACES = 3;

/** Reads and dry-runs. It never writes. */
export class Observer {
  readonly #cluster: Cluster;
  readonly #discovery: Discovery;
  readonly #intent: Intent;
  readonly #settings: PlanSettings;
  readonly #signal: AbortSignal;
  readonly #dryRuns: DryRunner;
  readonly #keepsReplicas: ReplicaRule;
  readonly #held: Map<string, Resource[]>;
  readonly #ended: Set<string>;
  readonly #onCreation: (resource: Resource) => void;
  readonly #absentNamespaces = new Set<string | undefined>();

  /** `onCreation` is told of each object that is new to a namespace, before its dry run. */
  constructor(
    cluster: Cluster,
    discovery: Discovery,
    intent: Intent,
    settings: PlanSettings,
    signal: AbortSignal,
    endedInjections: readonly Resource[] = [],
    onCreation: (resource: Resource) => void = () => {},
  ) {
    this.#cluster = cluster;
    this.#discovery = discovery;
    this.#intent = intent;
    this.#settings = settings;
    this.#signal = signal;
    this.#dryRuns = new DryRunner(cluster, signal);
    this.#keepsReplicas = replicaRule(cluster, intent, signal);
    this.#held = groupBy(intent.held, ({ key }) => key);
    this.#ended = new Set(endedInjections.map(({ key }) => key));
    this.#onCreation = onCreation;
    if (intent.createsNamespace && intent.release) this.#absentNamespaces.add(intent.release.namespace);
  }

  get circumstances(): Circumstances {
    return { recreateImmutable: this.#settings.recreateImmutable, lastFailed: this.#intent.lastFailed };
  }

  async observe(resources: readonly Resource[]): Promise<Observed[]> {
    const entries = resources.map((resource) => {
      const sent = sentHash(resource);
      const receipt = this.#settings.recheck ? undefined : this.#intent.receipts[resource.key];
      return { resource, sent, receipt: receipt?.sent === sent ? receipt : undefined };
    });
    const queries = entries
      .filter(({ resource }) => resource.object.metadata.name && !this.#isInAbsentNamespace(resource))
      .map(({ resource, receipt }) => ({ ref: resource.ref, whole: !receipt }));
    const found = await readLive(this.#cluster, this.#discovery, queries, this.#signal, this.#intent.ahead);
    for (const { key, ref } of resources.filter(({ ref }) => isKind(ref, 'Namespace'))) {
      if (!found.has(key) || found.get(key)?.metadata.deletionTimestamp) this.#absentNamespaces.add(ref.name);
    }

    return Promise.all(
      entries.map(async ({ resource, sent, receipt }) => {
        const known = this.#isInAbsentNamespace(resource) ? undefined : found.get(resource.key);
        const isProven =
          known && receipt && stillHolds(receipt, resource, known) && !this.#isAlwaysRecreated(resource, known);
        const live = known && receipt && !isProven ? await this.#fetch(known, resource) : known;
        return this.#examine(resource, sent, live, Boolean(isProven));
      }),
    );
  }

  async #examine(
    resource: Resource,
    sent: string,
    live: KubeObject | undefined,
    isProven: boolean,
    races = 0,
  ): Promise<Observed> {
    const isForeign = live !== undefined && !(await this.#mayTouch(resource, live));
    const isUnserved = !this.#discovery.find(resource.ref.apiVersion, resource.ref.kind);
    const earlier = (this.#held.get(resource.key) ?? [])
      .filter(({ role }) => role !== 'injection')
      .map(({ object }) => object);
    const method = resource.needsClientMerge && resource.role !== 'injection' ? 'direct' : 'apply';
    const spec: WriteSpec = {
      resource,
      release: this.#intent.release,
      fieldManager: this.#intent.fieldManager,
      earlier,
      method,
      endsInjection: this.#ended.has(resource.key) && resource.role !== 'injection',
      keepsReplicas: false,
      // Only its metadata was read, and it is written after all if a hook touches it.
      keepsFilled: isProven,
      dropsNulls: false,
      dropsWhole: false,
      toleratesUnknown: this.#settings.allowUnknownFields ? 'any' : 'earlier',
      omits: [],
    };
    const untried = (seen: Observation): DryRun => ({ seen, spec, planned: objectToSend(spec, undefined) });

    let result: DryRun;
    if (isProven || (isForeign && !this.#settings.takeOwnership)) result = untried({ state: 'same' });
    else if (isUnserved || (resource.role === 'injection' && !live))
      result = untried({ state: live ? 'differs' : 'absent' });
    else result = live ? await this.#tryChange(spec, live) : await this.#tryCreation(spec);

    // The dry run saw a later state than the read did, and the difference may be someone else's write.
    const hasRaced =
      result.seen.state === 'differs' && result.planned.metadata.resourceVersion !== live?.metadata.resourceVersion;
    if (live && hasRaced && result.planned.metadata.uid && races < MOST_RACES) {
      const fresh = await this.#fetch(live, resource);
      if (!fresh || !sameJson(contentOf(fresh), contentOf(live)))
        return this.#examine(resource, sent, fresh, false, races + 1);
    }
    return { ...result, resource, subject: this.#subjectOf(resource, live), live, sent, isForeign, isUnserved };
  }

  async #tryCreation(spec: WriteSpec): Promise<DryRun> {
    const { resource } = spec;
    if (resource.policy.forbids.includes('create'))
      return { seen: { state: 'absent' }, spec, planned: resource.object };
    if (this.#isInAbsentNamespace(resource)) return this.#dryRuns.creationElsewhere(spec);
    if (!this.#subjectOf(resource, undefined).hasRun) this.#onCreation(resource);
    return this.#dryRuns.creation(spec);
  }

  async #tryChange(given: WriteSpec, live: KubeObject): Promise<DryRun> {
    const { resource, earlier } = given;
    if (resource.role === 'injection') return this.#dryRuns.update(given, live);
    if (live.metadata.deletionTimestamp) return this.#dryRuns.replacement(given, { state: 'terminating' });
    if (this.#isAlwaysRecreated(resource, live)) return this.#dryRuns.replacement(given, { state: 'differs' });

    const result = await this.#dryRuns.update(
      {
        ...given,
        keepsReplicas: await this.#keepsReplicas(resource, live, earlier),
        keepsFilled: filledPaths(given, live).length > 0,
        liveReplicas: digNumber(live, 'spec', 'replicas'),
      },
      live,
    );
    const isFailedRun = this.#intent.lastFailed && runsOnce(live) && statusOf(live).state === 'failed';
    const recreates = recreationOf(this.#subjectOf(resource, live), this.circumstances) === 'if-immutable';
    return isFailedRun && recreates && result.seen.state !== 'immutable'
      ? this.#dryRuns.replacement(given, { state: 'failed' })
      : result;
  }

  async #mayTouch(resource: Resource, live: KubeObject): Promise<boolean> {
    const { release } = this.#intent;
    if (!release) return ownerOf(live) === undefined;
    if (isOwnedBy(live, release)) return true;
    const isChecked =
      belongsToRelease(resource) || (resource.role === 'hook' && resource.policy.ownership === undefined);
    if (!isChecked) return true;
    if (ownerOf(live)) return false;
    // Hooks carry no marks, but what Helm or davit made as a hook still has the hook's annotation.
    if (live.metadata.annotations?.[HELM_HOOK] === undefined) return this.#wasOurs(resource, live);
    return resource.role === 'hook' || this.#intent.wasHook(resource.key);
  }

  /** The release deployed this very object, which has lost its marks, as to a `kubectl replace`, or never had any. */
  #wasOurs({ key }: Resource, live: KubeObject): boolean {
    if (this.#held.get(key)?.some(({ role }) => role === 'injection')) return false;
    const receipt = this.#intent.receipts[key];
    return this.#intent.deployed.has(key) && (receipt === undefined || receipt.uid === live.metadata.uid);
  }

  #subjectOf(resource: Resource, live: KubeObject | undefined): Subject {
    const { role, policy, ref, key } = resource;
    return {
      role,
      policy,
      nature: runsOnce(ref) ? 'run' : isCrd(ref) ? 'definition' : 'other',
      keptLive: live !== undefined && asksToBeKept(live),
      hasRun: policy.versioned && runsOnce(ref) && this.#intent.deployed.has(key),
    };
  }

  #isAlwaysRecreated(resource: Resource, live: KubeObject): boolean {
    return recreationOf(this.#subjectOf(resource, live), this.circumstances) === 'always';
  }

  #isInAbsentNamespace({ ref }: Resource): boolean {
    return this.#absentNamespaces.has(ref.namespace);
  }

  #fetch({ apiVersion }: KubeObject, { ref }: Resource): Promise<KubeObject | undefined> {
    return this.#cluster.get({ ...ref, apiVersion }, { signal: this.#signal });
  }
}
