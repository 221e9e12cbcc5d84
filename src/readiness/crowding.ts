import type { KubeObject } from '../base/object.ts';
import type { Shared, Subject } from './context.ts';
import type { Crowd } from './types.ts';

const OVER_QUOTA = /exceeded quota: /;

/** The scheduler's reasons that other pods can be the cause of. */
const NO_ROOM =
  /Insufficient |Too many pods|free ports|anti-affinity rules|topology spread constraints(?! \(missing)|max volume count|no available disk|ReadWriteOncePod/;

/** The events by which the Cluster Autoscaler and Karpenter say that a node is on its way. */
const NODE_IS_COMING = ['TriggeredScaleUp', 'Nominated'];

/** Is told, at each look, what a wait is held up by and its events. */
export type CrowdingWatch = (message: string, events: readonly KubeObject[], now: number) => void;

/** Calls `onCrowded` once a lack of room has lasted. */
export function watchCrowding({ options }: Subject, { patience }: Shared): CrowdingWatch {
  let lack: { crowd: Crowd | undefined; since: number } | undefined;
  return (message, events, now) => {
    const awaitsNode = events.some(({ reason }) => NODE_IS_COMING.includes(`${reason}`));
    const crowd = OVER_QUOTA.test(message) ? 'namespace' : NO_ROOM.test(message) && !awaitsNode ? 'cluster' : undefined;
    if (!lack || lack.crowd !== crowd) lack = { crowd, since: now };
    if (!crowd || now - lack.since < (crowd === 'namespace' ? patience.quota : patience.scheduling)) return;
    lack.since = Number.POSITIVE_INFINITY;
    options.onCrowded?.(crowd);
  };
}
