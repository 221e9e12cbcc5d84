import { describeRef, type ObjectRef } from '../base/object.ts';
import { isWritten } from '../plan/task.ts';
import { isWorkload } from '../readiness/status.ts';
import { isCustom, runsOnce } from '../resource/resource.ts';
import type { Run } from './run.ts';

const MOST_NAMED = 3;

function lineFor(what: string, refs: readonly ObjectRef[]): string[] {
  if (refs.length === 0) return [];
  const more = refs.length > MOST_NAMED ? ` and ${refs.length - MOST_NAMED} more` : '';
  const names = refs.slice(0, MOST_NAMED).map(describeRef).join(', ');
  return [`${what}: ${names}${more}; if that is the cause, deploy once with --no-wait`];
}

/**
 * What waits for a rollout that has failed, and that the rollout may in turn have waited for: a migration in a post
 * hook, or a dropped workload that holds a lease. Helm does not wait by default, so such charts work there.
 */
export function describeSuspects({ work, progress }: Run): string[] {
  if (!work.settings.wait || ![...progress.failed].some(({ stage }) => stage === 'main')) return [];
  const dropped = work.removals
    .filter((removal) => !progress.removing.has(removal))
    .map(({ resource }) => resource.ref)
    .filter((ref) => isWorkload(ref) || isCustom(ref));
  const hooks = work.tasks
    .filter((task) => task.stage === 'post' && isWritten(task))
    .map(({ resource }) => resource.ref)
    .filter(runsOnce);
  return [...lineFor('dropped, but not yet deleted', dropped), ...lineFor('post hooks, not yet run', hooks)];
}
