import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '../base/object.ts';
import { type Cluster, type Collection, isKubeError, type WatchEvent } from '../kube/types.ts';

export interface Follower {
  /** A state that the object is known to have reached. Nothing older is delivered. */
  known?: KubeObject;
  /** Undefined when no object has the name; `missedEnd` if it went without its last state being delivered. */
  onState(object: KubeObject | undefined, missedEnd: boolean): void;
  onError(error: unknown): void;
}

const FIRST_POLL_MS = 25;
const SLOWEST_POLL_MS = 2000;
const WATCH_LAG_MS = 1000;

/** The objects of one collection by name: from one watch, or where that is refused, by reading each again and again. */
export class Feed {
  readonly #cluster: Cluster;
  readonly #collection: Collection;
  readonly #signal: AbortSignal;
  readonly #followers = new Map<string, Set<Follower>>();
  readonly #doubts = new Map<Follower, NodeJS.Timeout>();
  #objects: Map<string, KubeObject> | undefined;
  #polling = false;

  /** `sole` is the collection's only object, as it is known. It spares the first list. */
  constructor(cluster: Cluster, collection: Collection, signal: AbortSignal, sole?: KubeObject) {
    this.#cluster = cluster;
    this.#collection = collection;
    this.#signal = signal;
    if (sole) this.#receive({ type: 'sync', objects: [sole] });
    cluster
      .watch(collection, (event) => this.#receive(event), { signal, from: sole?.metadata.resourceVersion })
      .catch(() => {
        this.#polling = true;
        for (const [name, followers] of this.#followers) for (const one of followers) void this.#poll(name, one);
      });
  }

  /** Returns the function that stops following. The follower is never called before this returns. */
  follow(name: string, follower: Follower): () => void {
    const followers = this.#followers.get(name) ?? new Set();
    this.#followers.set(name, followers.add(follower));
    if (this.#polling) void this.#poll(name, follower);
    else queueMicrotask(() => this.#offerCached(name, follower));
    return () => {
      followers.delete(follower);
      this.#dropDoubt(follower);
    };
  }

  #receive(event: WatchEvent): void {
    if (event.type === 'sync') {
      this.#objects = new Map(event.objects.map((object) => [object.metadata.name ?? '', object]));
      for (const [name, followers] of this.#followers) for (const one of followers) this.#offerCached(name, one);
      return;
    }
    const { object } = event;
    const name = object.metadata.name ?? '';
    if (event.type === 'changed') this.#objects?.set(name, object);
    else this.#objects?.delete(name);
    for (const follower of this.#followers.get(name) ?? []) {
      if (isOlder(object, follower.known)) continue;
      // A deleted object's last state may be the awaited one: a Job that completed.
      this.#deliver(name, follower, object);
      if (event.type === 'deleted') this.#deliver(name, follower, undefined, false);
    }
  }

  #offerCached(name: string, follower: Follower): void {
    if (!this.#objects || !this.#follows(name, follower)) return;
    const object = this.#objects.get(name);
    if (object || !follower.known) {
      this.#deliver(name, follower, object);
    } else if (!this.#doubts.has(follower)) {
      // Either the watch has not caught up with the write, or the object came and went unseen.
      this.#doubts.set(
        follower,
        setTimeout(() => void this.#read(name, follower), WATCH_LAG_MS),
      );
    }
  }

  #deliver(name: string, follower: Follower, object: KubeObject | undefined, missedEnd: boolean = !object): void {
    if (!this.#follows(name, follower) || (object && isOlder(object, follower.known))) return;
    this.#dropDoubt(follower);
    follower.known &&= object ?? follower.known;
    follower.onState(object, missedEnd);
  }

  async #poll(name: string, follower: Follower): Promise<void> {
    for (let pause = FIRST_POLL_MS; this.#follows(name, follower); pause = Math.min(pause * 2, SLOWEST_POLL_MS)) {
      await this.#read(name, follower);
      await sleep(pause, undefined, { signal: this.#signal }).catch(() => {});
    }
  }

  async #read(name: string, follower: Follower): Promise<void> {
    const { apiVersion, kind, namespace } = this.#collection;
    await this.#cluster.get({ apiVersion, kind, namespace, name }, { signal: this.#signal }).then(
      (object) => this.#deliver(name, follower, object),
      (error: unknown) => {
        // An outage may end before the deadline does; a refusal will not.
        if (isKubeError(error, 401, 403)) follower.onError(error);
      },
    );
  }

  #follows(name: string, follower: Follower): boolean {
    return !this.#signal.aborted && this.#followers.get(name)?.has(follower) === true;
  }

  #dropDoubt(follower: Follower): void {
    clearTimeout(this.#doubts.get(follower));
    this.#doubts.delete(follower);
  }
}

/** Resource versions of one kind are ordered integers. Where an aggregated server's are not, generations decide. */
function isOlder({ metadata }: KubeObject, known: KubeObject | undefined): boolean {
  if (!known) return false;
  if (Number(metadata.resourceVersion) < Number(known.metadata.resourceVersion)) return true;
  return metadata.uid === known.metadata.uid && (metadata.generation ?? 0) < (known.metadata.generation ?? 0);
}
