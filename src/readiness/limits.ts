/** How long the tracker bears with each thing, in milliseconds. */
export interface Patience {
  /** Between looks at the clock. Pods are first watched after one, so a quick rollout never pays for that. */
  tick: number;
  /** Before events are watched for the reason of a delay. */
  events: number;
  imagePull: number;
  /** For a ConfigMap or Secret that a container needs, which an operator may be about to create. */
  containerConfig: number;
  /** For a StatefulSet's outdated pod that is unready with no visible fault. */
  stuckPod: number;
  /** For a quota to have room, as when old pods end. */
  quota: number;
  /** For the nodes to have room. The Cluster Autoscaler looks every 10 s whether to add one. */
  scheduling: number;
  /** For a controller's first answer, from the last sign that one may come. */
  firstAnswer: number;
  /** The same, in all, while other workloads start: one of them may be the controller. */
  operatorStart: number;
  /** For a controller to revise a failure that it reported before the object changed. */
  oldFailure: number;
}

export const PATIENCE: Patience = {
  tick: 500,
  events: 2000,
  imagePull: 20_000,
  containerConfig: 30_000,
  stuckPod: 30_000,
  quota: 2000,
  scheduling: 15_000,
  firstAnswer: 3000,
  operatorStart: 60_000,
  oldFailure: 10_000,
};

export const CRASH_LOOP_RESTARTS = 3;

/** The size of a report. */
export const REPORT = { objects: 50, objectsInDepth: 5, pods: 2, events: 5, logLines: 20, lineLength: 500 } as const;

/** The longest that a report, or the rest of a log, may hold up the result. */
export const LAST_READS_MS = 10_000;
