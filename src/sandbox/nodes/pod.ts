import { digObjects, digString, type JsonObject } from '../../base/json.ts';
import type { KubeObject } from '../../base/object.ts';
import { containerAt, type Moment } from './container.ts';

export interface ContainerView extends Moment {
  name: string;
  image: string;
  role: 'init' | 'sidecar' | 'main';
  finishes: boolean;
  /** The clock time from which the moment's times count. */
  origin: number;
}

export interface PodView {
  phase: 'Pending' | 'Running' | 'Succeeded' | 'Failed';
  initialized: boolean;
  containers: ContainerView[];
  /** The clock time of the next change; Infinity if there is none. */
  changesAt: number;
}

/** The pod at the time `now`, had a node started it at `startedAt`. */
export function podAt(pod: KubeObject, startedAt: number, now: number): PodView {
  const policy = digString(pod, 'spec', 'restartPolicy') ?? 'Always';
  let origin = startedAt;

  function view(spec: JsonObject, role: ContainerView['role']): ContainerView {
    const image = digString(spec, 'image') ?? '';
    const finishes = role === 'init' || (role === 'main' && policy !== 'Always');
    const moment = containerAt({ image, finishes, restarts: role === 'sidecar' || policy !== 'Never' }, now - origin);
    return { ...moment, name: digString(spec, 'name') ?? '', image, role, finishes, origin };
  }

  const inits = digObjects(pod, 'spec', 'initContainers').map((spec) => {
    const container = view(spec, spec.restartPolicy === 'Always' ? 'sidecar' : 'init');
    // Each waits for the one before it.
    origin += container.stage === 'done' || container.stage === 'ready' ? container.since : Infinity;
    return container;
  });
  const mains = digObjects(pod, 'spec', 'containers').map((spec) => view(spec, 'main'));
  const phase = phaseOf(inits, mains);
  const containers = [...inits, ...mains];
  const current = { phase, initialized: origin <= now, containers };
  if (phase === 'Succeeded' || phase === 'Failed') return ended(current, phase, now);
  return { ...current, changesAt: Math.min(...containers.map((container) => container.origin + container.until)) };
}

/** The pod with whatever still ran in it stopped. */
export function ended(view: Omit<PodView, 'changesAt'>, phase: 'Succeeded' | 'Failed', now: number): PodView {
  const containers = view.containers.map((container): ContainerView => {
    if (container.stage !== 'working' && container.stage !== 'ready') return container;
    const stage = container.role === 'sidecar' || phase === 'Succeeded' ? 'done' : 'failed';
    return { ...container, stage, since: now - container.origin };
  });
  return { ...view, phase, containers, changesAt: Infinity };
}

function phaseOf(inits: readonly ContainerView[], mains: readonly ContainerView[]): PodView['phase'] {
  if (inits.some(({ stage }) => stage === 'failed')) return 'Failed';
  if (mains.some(({ stage }) => ['queued', 'pull-failed', 'pull-back-off'].includes(stage))) return 'Pending';
  if (mains.every(({ stage }) => stage === 'done')) return 'Succeeded';
  return mains.every(({ stage }) => stage === 'done' || stage === 'failed') ? 'Failed' : 'Running';
}
