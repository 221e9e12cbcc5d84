import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeObject } from '../../base/object.ts';
import { type Cluster, type Collection, isKubeError } from '../../kube/types.ts';

const RETRY_MS = 500;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Controller {
  collection: Collection;
  /** Does what the object needs. May give the clock time at which to be called again. */
  reconcile(object: KubeObject): Promise<number | undefined>;
  /** The object is gone. */
  forget?(object: KubeObject): void;
}

interface Entry {
  object: KubeObject;
  busy: boolean;
  dirty: boolean;
  timer?: NodeJS.Timeout;
}

/** Reconciles each object whenever it changes: one call at a time for each, and again after a failure. */
export function runController(cluster: Cluster, controller: Controller): Promise<void> {
  const entries = new Map<string | undefined, Entry>();

  async function work(entry: Entry): Promise<void> {
    entry.dirty = true;
    if (entry.busy) return;
    entry.busy = true;
    while (entry.dirty && entries.has(entry.object.metadata.uid)) {
      entry.dirty = false;
      clearTimeout(entry.timer);
      try {
        const again = (await controller.reconcile(entry.object)) ?? Infinity;
        if (again === Infinity) continue;
        entry.timer = setTimeout(() => work(entry), Math.min(again - Date.now(), LONGEST_TIMER_MS));
      } catch (error) {
        // After a conflict the watch brings the newer object, so there is no need to pause.
        if (!(isKubeError(error, 409) && entry.dirty)) await sleep(RETRY_MS);
        entry.dirty = true;
      }
    }
    entry.busy = false;
  }

  function changed(object: KubeObject): void {
    const entry = entries.get(object.metadata.uid) ?? { object, busy: false, dirty: false };
    entry.object = object;
    entries.set(object.metadata.uid, entry);
    void work(entry);
  }

  function deleted(object: KubeObject): void {
    clearTimeout(entries.get(object.metadata.uid)?.timer);
    entries.delete(object.metadata.uid);
    controller.forget?.(object);
  }

  return cluster.watch(
    controller.collection,
    (event) => {
      if (event.type !== 'sync') return (event.type === 'changed' ? changed : deleted)(event.object);
      const present = new Set(event.objects.map(({ metadata }) => metadata.uid));
      for (const [uid, { object }] of entries) if (!present.has(uid)) deleted(object);
      event.objects.forEach(changed);
    },
    // It runs for as long as the supervisor does.
    { signal: new AbortController().signal },
  );
}
