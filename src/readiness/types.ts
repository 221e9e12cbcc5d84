import type { KubeObject, ObjectRef } from '../base/object.ts';
import type { TrackingPolicy } from '../resource/tracking-policy.ts';

export interface Status {
  state: 'ready' | 'waiting' | 'failed';
  /** Why, in a few words: `1 of 3 replicas ready`. */
  message: string;
}

export interface StatusOptions {
  /** A hook Pod is ready when it has succeeded, not when it runs; a hook that is no Job or Pod is ready at once. */
  hook?: boolean;
  /** The object as the write returned it. A missed progress deadline that it already shows belongs to the past. */
  applied?: KubeObject;
}

export type ReadinessEvent =
  | { type: 'status'; ref: ObjectRef; status: string }
  | { type: 'log'; ref: ObjectRef; pod: string; container: string; line: string }
  | { type: 'cluster-event'; ref: ObjectRef; about: string; reason: string; message: string; warning: boolean };

export interface ReadyOptions extends Pick<StatusOptions, 'hook'> {
  policy: TrackingPolicy;
  /** Emit the logs and events of its new pods while waiting. */
  logs?: boolean;
  /** It is deleted once it has succeeded, so nobody will read its last status. */
  isFleeting?: boolean;
  /** Whether a webhook that is not up yet may make its pods valid. It is asked only once they are found invalid. */
  mayBeMended?: () => boolean;
  /** Called, once for each name, with a StatefulSet's outdated pod that holds up the rollout until it is deleted. */
  onStuckPod?: (pod: KubeObject) => void;
  /** Called, with the words of the quota or the scheduler, when other pods may be keeping its own out. */
  onCrowded?: (cause: string) => void;
  signal: AbortSignal;
}

/** Follows objects with one watch for each kind and namespace, opened only when something must be awaited. */
export interface Tracker {
  /** Opens the watches ahead of writes that will be awaited. Does nothing for kinds that are ready once they exist. */
  prepare(objects: readonly KubeObject[]): void;
  /**
   * Resolves when the object, as a write or read returned it, is ready at that generation or a later one, with
   * its last state. Rejects with a `not-ready` error when it is doomed, or with the signal's reason.
   */
  ready(object: KubeObject, options: ReadyOptions): Promise<KubeObject>;
  /** Resolves when the object exists, with the object. */
  present(ref: ObjectRef, signal: AbortSignal): Promise<KubeObject>;
  /** Resolves when no object with that UID exists. */
  gone(ref: ObjectRef, uid: string | undefined, signal: AbortSignal): Promise<void>;
  /** What is still awaited and why, with pod, container, events and last log lines: the details of a timeout. */
  explainWaiting(): Promise<string[]>;
  close(): void;
}
