import type { KubeObject } from '../base/object.ts';
import type { Cluster } from '../kube/types.ts';
import type { Patience } from './limits.ts';
import type { Peers } from './peers.ts';
import type { Surroundings } from './surroundings.ts';
import type { ReadinessEvent, ReadyOptions, Status } from './types.ts';

/** What all the waits of one tracker share. */
export interface Shared {
  cluster: Cluster;
  emit: (event: ReadinessEvent) => void;
  patience: Patience;
  peers: Peers;
  surroundings: Surroundings;
  /** By custom kind: when an answer was first awaited, and when a controller last gave one. */
  controllers: Map<string, { firstAsked: number; lastAnswer?: number }>;
  signal: AbortSignal;
}

/** One awaited object. */
export interface Subject {
  readonly applied: KubeObject;
  readonly options: ReadyOptions;
  /** When its write was made, in milliseconds since the epoch, by the server's clock if possible. */
  readonly since: number;
  /** When the wait began, by `performance.now()`. */
  readonly startedAt: number;
  /** Asks for another look, because something around the object has changed. */
  readonly wake: () => void;
}

export interface Finding extends Status {
  /** The message already names a cause. */
  explained?: boolean;
  /** The pod that dooms it. */
  culprit?: KubeObject;
  /** When it will give up waiting, by `performance.now()`. */
  until?: number;
  /** Its pods, whose events are its events too. */
  pods?: readonly KubeObject[];
}

/** Refines the status that an object gives of itself, by what surrounds it and how long it has been so. */
export type Inspector = (object: KubeObject, status: Status, now: number) => Finding;
