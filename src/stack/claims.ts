import { groupBy, memoize } from '../base/collections.ts';
import { DavitError } from '../base/errors.ts';
import { describeRef, keyOf, type ObjectRef } from '../base/object.ts';
import { belongsToRelease } from '../resource/ownership.ts';
import { isKind } from '../resource/resource.ts';
import { ancestorsOf, type DeployJob, isDeploy, type Job, planOf } from './job.ts';

const MOST_NAMED = 20;

interface Claim {
  job: DeployJob;
  ref: ObjectRef;
}

function claimsOf(job: DeployJob): Claim[] {
  if (!job.prepared) return [];
  const { intent, settings } = job.prepared.work;
  const own = intent.wanted.filter((one) => belongsToRelease(one) && one.object.metadata.name && settings.selects(one));
  return own.map(({ ref }) => ({ job, ref }));
}

function placeOf({ cluster }: Job, ref: ObjectRef): string {
  return `${cluster.server} ${keyOf(ref)}`;
}

function refuseRivals(groups: Iterable<Claim[]>): void {
  const contested = [...groups].filter((claims) => claims.some(({ job }) => job !== claims[0]?.job));
  const [first, ...others] = contested.map((claims) => {
    const ids = new Set(claims.map(({ job }) => job.member.id));
    return `${describeRef((claims[0] as Claim).ref)} is in releases ${[...ids].join(' and ')}`;
  });
  if (!first) return;
  throw new DavitError('ownership', first, {
    at: contested[0]?.at(-1)?.job.at?.(),
    details: others.slice(0, MOST_NAMED),
    hint: 'an object can belong to one release only: rename it, or leave it out of the others',
  });
}

/** Makes a job wait for another, unless that one waits for it. */
function putAfter(job: Job, earlier: Job): boolean {
  if (job === earlier || ancestorsOf(earlier).includes(job)) return job === earlier;
  if (!job.needs.includes(earlier)) job.needs.push(earlier);
  return true;
}

/** Keeps an object that moves, and the namespace that would take it along. */
function spare(job: Job, moved: ObjectRef, { member }: Job, deletions: readonly ObjectRef[]): void {
  job.spared ??= new Map();
  job.spared.set(keyOf(moved), `it moves to release ${member.id}`);
  const home = deletions.find((ref) => isKind(ref, 'Namespace') && ref.name === moved.namespace);
  if (home && !job.spared.has(keyOf(home)))
    job.spared.set(keyOf(home), `it holds ${describeRef(moved)}, which moves to release ${member.id}`);
}

/** Refuses two releases that hold one object, and orders those whose plans would get in each other's way. */
export function settleClaims(jobs: readonly Job[]): void {
  const claims = groupBy(jobs.filter(isDeploy).flatMap(claimsOf), ({ job, ref }) => placeOf(job, ref));
  refuseRivals(claims.values());
  const holderOf = (job: Job, ref: ObjectRef): Job | undefined => claims.get(placeOf(job, ref))?.[0]?.job;
  // A policy can keep a holder from writing its object, and then it adopts nothing.
  const writesOf = memoize(
    (job: Job) =>
      new Set(
        planOf(job)
          ?.changes.filter(({ action }) => action !== 'delete')
          .map(keyOf),
      ),
  );

  for (const job of jobs) {
    const deletions = planOf(job)?.changes.filter(({ action }) => action === 'delete') ?? [];
    for (const change of deletions) {
      // The heir runs first if it can, so that the object always has a release. Otherwise a deploy leaves it in place.
      const heir = holderOf(job, change);
      if (heir && (putAfter(job, heir) || isDeploy(job)) && writesOf(heir).has(keyOf(change)))
        spare(job, change, heir, deletions);
      // A namespace takes the records of the releases in it along, so those are uninstalled first.
      const isTenant = (other: Job): boolean =>
        !isDeploy(other) && other.cluster.server === job.cluster.server && other.member.namespace === change.name;
      if (isKind(change, 'Namespace')) for (const tenant of jobs.filter(isTenant)) putAfter(job, tenant);
    }

    // A namespace that a chart holds must be made by that chart, or it would not be that release's own.
    const { id, namespace } = job.member;
    const isNew = isDeploy(job) && job.prepared?.work.intent.createsNamespace;
    const holder = isNew && holderOf(job, { apiVersion: 'v1', kind: 'Namespace', name: namespace });
    if (holder && !putAfter(job, holder)) {
      throw new DavitError(
        'stack',
        `namespace ${namespace} is part of release ${holder.member.id}, which needs ${id} in it`,
        {
          at: holder.at?.(),
          hint: 'move the Namespace to the release that comes first, or leave it to createNamespace',
        },
      );
    }
  }
}
