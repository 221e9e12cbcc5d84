import type { KubeObject } from '../base/object.ts';
import type { Shared, Subject } from './context.ts';

const OVER_QUOTA = /exceeded quota: /;

/** The scheduler's reasons that other pods can be the cause of. */
const NO_ROOM =
  /Insufficient |Too many pods|free ports|anti-affinity rules|topology spread constraints(?! \(missing)|max volume count|no available disk|ReadWriteOncePod/;

/** It would fit on no node, even an empty one. */
const HOPELESS = /preemption: 0\/(\d+) nodes are available: \1 Preemption is not helpful/;

/** The events by which the Cluster Autoscaler and Karpenter say that a node is on its way. */
const NODE_IS_COMING = ['TriggeredScaleUp', 'Nominated'];

type Lack = 'quota' | 'scheduling';

function lackIn(message: string, events: readonly KubeObject[]): Lack | undefined {
  if (OVER_QUOTA.test(message)) return 'quota';
  if (!NO_ROOM.test(message) || HOPELESS.test(message)) return undefined;
  return events.some(({ reason }) => NODE_IS_COMING.includes(`${reason}`)) ? undefined : 'scheduling';
}

/** Is told, at each look, what a wait is held up by and its events. */
export type CrowdingWatch = (message: string, events: readonly KubeObject[], now: number) => void;

/** Calls `onCrowded` once a lack of room has lasted. */
export function watchCrowding({ options }: Subject, { patience }: Shared): CrowdingWatch {
  let last: Lack | undefined;
  let since = 0;
  return (message, events, now) => {
    const lack = lackIn(message, events);
    if (lack !== last) [last, since] = [lack, now];
    if (!lack || now - since < patience[lack]) return;
    since = Number.POSITIVE_INFINITY;
    options.onCrowded?.(message);
  };
}
