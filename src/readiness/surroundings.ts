import { digString } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import type { Cluster, WatchEvent } from '../kube/types.ts';
import { controllerOf, uidOf } from './pods.ts';

export const RELATED_KINDS = { Pod: 'v1', ReplicaSet: 'apps/v1', Event: 'v1' } as const;
export type RelatedKind = keyof typeof RELATED_KINDS;

/**
 * What lies around the tracked objects, read only once somebody asks. Every answer is immediate, from what is known
 * so far, and `onChange` is called when it would differ. What the user may not read stays unknown.
 */
export class Surroundings {
  readonly #cluster: Cluster;
  readonly #signal: AbortSignal;
  readonly #indexes = new Map<string, Index>();
  readonly #facts = new Map<string, { value?: boolean; askers: Set<() => void> }>();

  constructor(cluster: Cluster, signal: AbortSignal) {
    this.#cluster = cluster;
    this.#signal = signal;
  }

  /** The pods or ReplicaSets that the object with this UID controls, or the events about it. */
  related(kind: RelatedKind, namespace: string, uid: string, onChange: () => void): KubeObject[] {
    const key = `${kind}/${namespace}`;
    const index = this.#indexes.get(key) ?? this.#watch(kind, namespace);
    this.#indexes.set(key, index);
    return index.get(uid, onChange);
  }

  /** A fact that is looked up once for all who ask. */
  fact(key: string, lookUp: () => Promise<boolean>, onChange: () => void): boolean | undefined {
    const known = this.#facts.get(key);
    if (known) {
      known.askers.add(onChange);
      return known.value;
    }
    const askers = new Set([onChange]);
    this.#facts.set(key, { askers });
    lookUp().then(
      (value) => {
        this.#facts.set(key, { value, askers });
        for (const asker of askers) asker();
      },
      () => {},
    );
    return undefined;
  }

  #watch(kind: RelatedKind, namespace: string): Index {
    const index = new Index(kind === 'Event' ? (event) => digString(event, 'involvedObject', 'uid') : controllerOf);
    const collection = { apiVersion: RELATED_KINDS[kind], kind, namespace };
    this.#cluster.watch(collection, (event) => index.receive(event), { signal: this.#signal }).catch(() => {});
    return index;
  }
}

/** A watched collection, grouped by the UID of the object that each member belongs to. */
class Index {
  readonly #groupOf: (object: KubeObject) => string | undefined;
  readonly #groups = new Map<string, Map<string, KubeObject>>();
  readonly #groupOfMember = new Map<string, string>();
  readonly #listeners = new Map<string, Set<() => void>>();

  constructor(groupOf: (object: KubeObject) => string | undefined) {
    this.#groupOf = groupOf;
  }

  get(group: string, onChange: () => void): KubeObject[] {
    this.#listeners.set(group, (this.#listeners.get(group) ?? new Set()).add(onChange));
    return [...(this.#groups.get(group)?.values() ?? [])];
  }

  receive(event: WatchEvent): void {
    if (event.type === 'sync') {
      for (const uid of this.#groupOfMember.keys()) this.#remove(uid);
      for (const object of event.objects) this.#add(object);
      return;
    }
    this.#remove(uidOf(event.object));
    if (event.type === 'changed') this.#add(event.object);
  }

  #add(object: KubeObject): void {
    const group = this.#groupOf(object);
    if (group === undefined) return;
    this.#groups.set(group, (this.#groups.get(group) ?? new Map()).set(uidOf(object), object));
    this.#groupOfMember.set(uidOf(object), group);
    this.#notify(group);
  }

  #remove(uid: string): void {
    const group = this.#groupOfMember.get(uid);
    if (group === undefined) return;
    this.#groups.get(group)?.delete(uid);
    this.#groupOfMember.delete(uid);
    this.#notify(group);
  }

  #notify(group: string): void {
    for (const listener of this.#listeners.get(group) ?? []) listener();
  }
}
