import { randomHex } from '../base/hash.ts';
import { sameJson, withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { type Cluster, isKubeError, type KubeError } from '../kube/types.ts';
import { withoutDuplicateKeys } from '../resource/duplicate-keys.ts';
import { contentOf } from '../resource/field-diff.ts';
import { isCrd, runsOnce } from '../resource/resource.ts';
import { mergeThreeWay } from '../resource/three-way.ts';
import type { Observation } from './decide.ts';
import { fallbackFor, immutableFields, isInvalid } from './refusals.ts';
import { withoutInjection } from './take-over.ts';
import { managerOf, objectToSend, patchTo, type WriteSpec } from './write-spec.ts';

/** What the server said of a write. */
export interface DryRun {
  seen: Observation;
  /** The way of writing that it accepted. */
  spec: WriteSpec;
  /** The object as it would be afterwards, as far as that is known. */
  planned: KubeObject;
  refusal?: KubeError;
}

/** Where the objects of a namespace that does not exist yet are checked. */
const STAND_IN_NAMESPACE = 'default';

async function attempt(write: Promise<KubeObject>): Promise<KubeObject | KubeError> {
  try {
    return await write;
  } catch (error) {
    if (isKubeError(error) && error.status !== 401) return error;
    throw error;
  }
}

/** Tries writes without effect. */
export class DryRunner {
  readonly #cluster: Cluster;
  readonly #options: { dryRun: true; fieldValidation: 'Strict'; signal: AbortSignal };

  constructor(cluster: Cluster, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#options = { dryRun: true, fieldValidation: 'Strict', signal };
  }

  async creation(spec: WriteSpec): Promise<DryRun> {
    const planned = objectToSend(spec, undefined);
    const options = { ...this.#options, fieldManager: managerOf(spec), metadataOnly: true };
    // A create checks a CRD as an apply does, and spares the server reading its schemas as YAML.
    const isApplied = planned.metadata.name !== undefined && spec.method !== 'direct' && !isCrd(planned);
    const result = await attempt(
      isApplied ? this.#cluster.apply(planned, options) : this.#cluster.create(planned, options),
    );
    const isOvertaken = isKubeError(result) && result.reason === 'AlreadyExists' && isCrd(planned);
    if (!isKubeError(result) || isOvertaken) return { seen: { state: 'absent' }, spec, planned };
    const fallback = fallbackFor(spec, result);
    return fallback ? this.creation(fallback) : { seen: { state: 'absent' }, spec, planned, refusal: result };
  }

  /** In another namespace, only a fault of the object itself counts. */
  async creationElsewhere(spec: WriteSpec): Promise<DryRun> {
    const planned = objectToSend(spec, undefined);
    const refusal = await this.#create(withPath(planned, ['metadata', 'namespace'], STAND_IN_NAMESPACE));
    const fallback = refusal && fallbackFor(spec, refusal);
    if (fallback) return this.creationElsewhere(fallback);
    return { seen: { state: 'absent' }, spec, planned, refusal: refusal && isInvalid(refusal) ? refusal : undefined };
  }

  /** Checks the object that is to take the place of a live one, before that one is deleted. */
  async replacement(spec: WriteSpec, seen: Observation): Promise<DryRun> {
    const planned = objectToSend(spec, undefined);
    const refusal = await this.#create(planned);
    const fallback = refusal && fallbackFor(spec, refusal);
    if (fallback) return this.replacement(fallback, seen);
    const clashesWithOld = refusal && /exceeded quota|already allocated/.test(refusal.message);
    return { seen, spec, planned, refusal: clashesWithOld ? undefined : refusal };
  }

  async update(given: WriteSpec, live: KubeObject): Promise<DryRun> {
    const wanted = objectToSend(given, live);
    const isInjection = given.resource.role === 'injection';
    const mergeSpec: WriteSpec = given.method === 'direct' ? given : { ...given, method: 'merge' };
    const base = await attempt(withoutInjection(this.#cluster, given, live, this.#options));
    if (isKubeError(base)) return { seen: { state: 'differs' }, spec: mergeSpec, planned: wanted, refusal: base };
    const { merged, beyondApply } = mergeThreeWay(base, wanted, given.earlier, given.dropsWhole);
    const options = { ...this.#options, fieldManager: managerOf(given) };
    const tryMerge = (): Promise<KubeObject | KubeError> =>
      attempt(this.#cluster.patch(given.resource.ref, 'json', patchTo(live, merged), options));

    let spec = !isInjection && (beyondApply || base !== live) ? mergeSpec : given;
    let result = await (spec === mergeSpec ? tryMerge() : attempt(this.#cluster.apply(wanted, options)));
    const fallback = isKubeError(result) && fallbackFor(given, result);
    if (fallback) return this.update(fallback, live);
    // A default or someone's field that the change rules out, such as rollingUpdate beside Recreate, fails an apply.
    if (
      isKubeError(result, 422) &&
      spec !== mergeSpec &&
      !isInjection &&
      immutableFields(result, live, merged).length === 0
    ) {
      const second = await tryMerge();
      if (!isKubeError(second) || immutableFields(second, live, merged).length > 0)
        [spec, result] = [mergeSpec, second];
    }

    if (!isKubeError(result)) {
      // Dropping a repeated variable changes nothing for a pod but restarts it.
      const [before, after] = [live, result].map((object) => withoutDuplicateKeys(contentOf(object)).object);
      return { seen: { state: sameJson(before, after) ? 'same' : 'differs' }, spec, planned: result };
    }
    // Helm 3 sends nothing for an unchanged object, so no missing right or newer policy holds up the others.
    if (!isInjection && patchTo(live, merged).length === 0)
      return { seen: { state: 'same' }, spec: { ...given, method: 'direct' }, planned: live };
    const fields = isInjection ? [] : immutableFields(result, live, merged);
    if (fields.length === 0) {
      const hasRemnants =
        result.status === 422 &&
        !isInjection &&
        !sameJson(merged, mergeThreeWay(base, wanted, given.earlier, true).merged);
      const whole = hasRemnants ? await this.update({ ...given, dropsWhole: true }, live) : undefined;
      if (whole && !whole.refusal) return whole;
      return { seen: { state: 'differs' }, spec, planned: isInjection ? live : merged, refusal: result };
    }
    const replacement = await this.replacement(given, { state: 'immutable', fields });
    return {
      ...replacement,
      planned: runsOnce(live) ? replacement.planned : await this.#withDefaults(replacement.planned),
    };
  }

  /** The object as the server would create it, which it shows only under a name that is free. */
  async #withDefaults(object: KubeObject): Promise<KubeObject> {
    const { name } = object.metadata;
    const created = await attempt(
      this.#cluster.create(withPath(object, ['metadata', 'name'], `davit-${randomHex(6)}`), this.#options),
    );
    return isKubeError(created) ? object : withPath(created, ['metadata', 'name'], name);
  }

  /** The server validates before it finds the name taken. */
  async #create(object: KubeObject): Promise<KubeError | undefined> {
    const result = await attempt(this.#cluster.create(object, { ...this.#options, metadataOnly: true }));
    return isKubeError(result) && result.reason !== 'AlreadyExists' ? result : undefined;
  }
}
