import { groupBy } from '../base/collections.ts';
import { digObjects, digString } from '../base/json.ts';
import { describeRef, groupKindOf, groupOf, type KubeObject, keyOf, type ObjectRef, refOf } from '../base/object.ts';
import type { KubeError } from '../kube/types.ts';
import { definedKind } from '../resource/crd.ts';
import { podSpecOf } from '../resource/pod-spec.ts';
import { excessesIn } from '../resource/quota-usage.ts';
import { referencesOf } from '../resource/references.ts';
import { isCrd, isCustom, isKind, isWebhookConfiguration, type Resource, runsOnce } from '../resource/resource.ts';
import type { Observed } from './observe.ts';
import { isAdmissionDenial, isInvalid, isMissingRight, isUnreachableWebhook } from './refusals.ts';
import { dropsNodePort, makesRoomFor, mayDeleteKind, nodePortsOf } from './room.ts';
import { STAGES, type Stage } from './stages.ts';

/** Something that the plan, or an earlier release, does to an object. */
export interface Effect {
  object: KubeObject;
  /** What it is now, if it changes. */
  live?: KubeObject;
  stage: Stage;
  action: 'create' | 'change' | 'delete';
}

/** Why a refusal of the dry run need not hold when the object's turn comes. */
export interface Explanation {
  because: string;
  /** The keys of the objects that must be written or deleted first. */
  needs: string[];
}

const VERBS = { create: 'created', change: 'changed', delete: 'deleted' } as const;

/** The kinds whose change can lift a refusal that has those words. */
const GATEKEEPERS: readonly [RegExp, string[]][] = [
  [/exceeded quota|failed quota/, ['ResourceQuota', 'LimitRange']],
  [/usage per (Container|Pod|PersistentVolumeClaim)|limit to request ratio/, ['LimitRange']],
  [/must support resize/, ['StorageClass']],
  [/violates PodSecurity/, ['Namespace']],
  [/ValidatingAdmissionPolicy/, ['ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyBinding']],
];

function by(effects: readonly Effect[]): Explanation | undefined {
  const [first] = effects;
  if (!first) return undefined;
  const because = `cannot be checked until ${describeRef(refOf(first.object))} is ${VERBS[first.action]}`;
  return { because, needs: effects.map(({ object }) => keyOf(refOf(object))) };
}

/** Finds in a plan the reasons for what its dry runs could not settle. */
export class Explainer {
  readonly #byKind: Map<string, Effect[]>;
  readonly #byName: Map<string, Effect[]>;
  readonly #all: readonly Effect[];
  readonly #preceding: readonly Effect[];

  constructor(effects: readonly Effect[], preceding: readonly Effect[] = []) {
    this.#all = effects;
    this.#preceding = preceding;
    this.#byKind = groupBy(effects, ({ object }) => object.kind);
    this.#byName = groupBy(effects, ({ object }) => refOf(object).name);
  }

  /** For a kind that the server does not serve. */
  unserved({ ref, policy }: Resource, stage: Stage): Explanation | undefined {
    const providers = [...this.#ofKind(stage, 'CustomResourceDefinition', 'APIService')].filter(
      ({ object, action }) => {
        if (action === 'delete') return false;
        if (!isCrd(object)) return digString(object, 'spec', 'group') === groupOf(ref.apiVersion);
        const { groupKind, apiVersions } = definedKind(object);
        return groupKind === groupKindOf(ref) && apiVersions.includes(ref.apiVersion);
      },
    );
    if (providers.length > 0) return by(providers);
    // An operator or a Job may install the CRD, if the chart makes the object wait for one.
    const waitsForOthers = policy.weight > 0 || policy.deployAfter.length + policy.externalDependencies.length > 0;
    const followsWorkload = this.#all.some(
      (effect) => STAGES.indexOf(effect.stage) < STAGES.indexOf(stage) && podSpecOf(effect.object),
    );
    return waitsForOthers || followsWorkload ? { because: 'its kind is not served yet', needs: [] } : undefined;
  }

  /** For an injection whose target is missing. */
  missingTarget({ key, ref }: Resource): Explanation | undefined {
    return by(
      (this.#byName.get(ref.name) ?? []).filter(
        ({ object, action }) => action === 'create' && keyOf(refOf(object)) === key,
      ),
    );
  }

  refusal({ resource }: Observed, error: KubeError, stage: Stage): Explanation | undefined {
    if (isMissingRight(error)) return undefined;
    if (error.message.includes('does not support dry run'))
      return { because: 'a webhook does not support dry runs', needs: [] };
    if (isUnreachableWebhook(error) || isAdmissionDenial(error)) return this.#webhook(resource, error, stage);
    if (isInvalid(error)) return this.#invalid(resource, error, stage);
    if (error.subject.kind === 'namespaces' && error.status === 404) {
      return by(
        this.#ofKind(stage, 'Namespace').filter(({ object }) => object.metadata.name === resource.ref.namespace),
      );
    }
    return this.#gatekeepers(resource, error, stage) ?? this.#referenced(resource, error, stage);
  }

  /** What may leave more of a quota for the object by the time of its stage. */
  room(ref: ObjectRef, stage: Stage): Effect[] {
    const own = this.#before(stage, this.#all).filter(({ object }) => keyOf(refOf(object)) !== keyOf(ref));
    // Hooks run one by one. The other objects are written at once, and what the chart drops is deleted after them.
    const earlier = [...this.#preceding, ...own.filter((effect) => stage !== 'main' || effect.stage !== 'main')];
    const deletesHere = (effect: Effect): boolean =>
      mayDeleteKind(ref, effect) && (effect.object.metadata.namespace ?? ref.namespace) === ref.namespace;
    // A hook may well delete what the chart drops.
    const dropsItsKind = own.some((effect) => effect.object.kind === ref.kind && deletesHere(effect));
    return [
      ...[...this.#preceding, ...own].filter((effect) => makesRoomFor(ref, effect)),
      ...earlier.filter((effect) => deletesHere(effect) || (dropsItsKind && runsOnce(effect.object))),
    ];
  }

  #invalid({ ref, object }: Resource, error: KubeError, stage: Stage): Explanation | undefined {
    if (isKind(ref, 'Service') && error.message.includes('already allocated')) {
      const ports = nodePortsOf(object);
      const isWanted = (port: unknown): boolean => ports.includes(port);
      const holdsPort = (effect: Effect): boolean =>
        effect.action === 'delete' ? nodePortsOf(effect.object).some(isWanted) : dropsNodePort(effect, isWanted);
      // What an earlier release deletes may have a port that the server chose, or own a Service that does.
      const mayFreePort = (effect: Effect): boolean =>
        effect.action === 'delete'
          ? isKind(effect.object, 'Service') || isCustom(effect.object)
          : dropsNodePort(effect, isWanted);
      return by([...this.#ofKind(stage, 'Service').filter(holdsPort), ...this.#preceding.filter(mayFreePort)]);
    }
    return by(this.#definitionsOf(ref, stage));
  }

  /** The CRD that the object will be checked against, if that is not the one in the cluster. */
  comingDefinition({ ref }: Resource, stage: Stage): KubeObject | undefined {
    return isCustom(ref) ? this.#definitionsOf(ref, stage).at(-1)?.object : undefined;
  }

  #definitionsOf(ref: ObjectRef, stage: Stage): Effect[] {
    const definitions = this.#ofKind(stage, 'CustomResourceDefinition').filter(({ action }) => action !== 'delete');
    return definitions.filter(({ object }) => definedKind(object).groupKind === groupKindOf(ref));
  }

  #webhook(resource: Resource, error: KubeError, stage: Stage): Explanation | undefined {
    const name = /webhook "([^"]+)"/.exec(error.message)?.[1];
    const configurations = this.#before(stage, this.#all).filter(
      ({ object }) =>
        isWebhookConfiguration(object) && digObjects(object, 'webhooks').some((webhook) => webhook.name === name),
    );
    if (configurations.length > 0) return by(configurations);
    if (!isUnreachableWebhook(error))
      return this.#gatekeepers(resource, error, stage) ?? this.#mentioned(resource, error, stage);

    const namespace = /https:\/\/[^./]+\.([^./]+)\.svc\b/.exec(error.message)?.[1];
    const backend = this.#before(stage, this.#all).filter(
      ({ object, action }) =>
        action !== 'delete' &&
        object.metadata.namespace === namespace &&
        (isKind(object, 'Service') || podSpecOf(object)),
    );
    return by(backend.filter(({ object }) => keyOf(refOf(object)) !== resource.key));
  }

  #gatekeepers({ ref }: Resource, error: KubeError, stage: Stage): Explanation | undefined {
    const kinds = GATEKEEPERS.find(([words]) => words.test(error.message))?.[1] ?? [];
    const applies = ({ object, action }: Effect): boolean =>
      action !== 'create' &&
      (object.metadata.namespace ?? (isKind(object, 'Namespace') ? object.metadata.name : ref.namespace)) ===
        ref.namespace;
    const excesses = excessesIn(error.message);
    const room = excesses.length > 0 ? this.room(ref, stage) : [];
    const isHopeless = excesses.some((excess) => excess.isHopeless);
    const relief = isHopeless ? room.filter(({ object }) => isKind(object, 'ResourceQuota')) : room;
    return by([...this.#ofKind(stage, ...kinds).filter(applies), ...relief]);
  }

  /** Such as a Pod's ServiceAccount, or a binding's Role. */
  #referenced({ object, ref }: Resource, error: KubeError, stage: Stage): Explanation | undefined {
    const named = referencesOf(object, ref.namespace).filter(({ name }) => error.message.includes(name));
    const effects = named.flatMap(({ name, key }) =>
      (this.#byName.get(name) ?? []).filter(
        (effect) => effect.action !== 'delete' && keyOf(refOf(effect.object)) === key,
      ),
    );
    return by(this.#before(stage, effects));
  }

  /** A webhook's denial that names another object of the plan: one that it misses, or that this one replaces. */
  #mentioned({ key, ref }: Resource, error: KubeError, stage: Stage): Explanation | undefined {
    const reason = error.message.replace(/^.*?denied (the )?request:?/s, '');
    const isMissing = /not found|not exist|missing|no such|unknown|could ?n[o']t (find|get)/i.test(reason);
    const effects = [...new Set(reason.match(/[a-z0-9]([-a-z0-9.]*[a-z0-9])?/g))]
      .flatMap((word) => this.#byName.get(word) ?? [])
      .filter(
        ({ object, action }) =>
          keyOf(refOf(object)) !== key && (action === 'delete' ? object.kind === ref.kind : isMissing),
      );
    return by(this.#before(stage, effects));
  }

  #ofKind(stage: Stage, ...kinds: readonly string[]): Effect[] {
    return this.#before(
      stage,
      kinds.flatMap((kind) => this.#byKind.get(kind) ?? []),
    );
  }

  #before(stage: Stage, effects: readonly Effect[]): Effect[] {
    return effects.filter((effect) => STAGES.indexOf(effect.stage) <= STAGES.indexOf(stage));
  }
}
