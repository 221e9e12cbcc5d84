import { describeRef } from '../base/object.ts';
import type { Cluster } from '../kube/types.ts';
import { readLive } from '../plan/read-live.ts';
import { eventOf } from '../plan/stages.ts';
import { isPastPreDelete, lastSuccess } from '../release/history.ts';
import { referencesOf } from '../resource/references.ts';
import { type Resource, runsOnce } from '../resource/resource.ts';
import type { Ground } from './session.ts';

const PRE_DELETE = eventOf('pre', 'uninstall');

function withoutPreDelete(resource: Resource): Resource {
  const deployOn = resource.policy.deployOn.filter((event) => event !== PRE_DELETE);
  return { ...resource, policy: { ...resource.policy, deployOn } };
}

/** The hooks whose pods could never start, as they use an object of the release that is not there. */
async function findStranded(
  cluster: Cluster,
  { discovery, signal }: Ground,
  hooks: readonly Resource[],
  resources: readonly Resource[],
): Promise<Resource[]> {
  const own = new Map(resources.filter(({ role }) => role === 'object').map(({ key, ref }) => [key, ref]));
  const needsOf = ({ object, ref }: Resource): string[] =>
    runsOnce(ref) ? referencesOf(object, ref.namespace).flatMap(({ key }) => (own.has(key) ? [key] : [])) : [];
  const needed = new Set(hooks.flatMap(needsOf));
  const queries = [...own].filter(([key]) => needed.has(key)).map(([, ref]) => ({ ref, whole: false }));
  const found = await readLive(cluster, discovery, queries, signal);
  return hooks.filter((hook) => needsOf(hook).some((key) => !found.has(key)));
}

/** Pre-delete hooks count on a whole release. Run on what is left of one, they would fail every uninstall. */
export async function withoutFutileHooks(
  cluster: Cluster,
  ground: Ground,
  resources: readonly Resource[],
): Promise<readonly Resource[]> {
  const { history, warnings } = ground;
  const hooks = resources.filter(({ role, policy }) => role === 'hook' && policy.deployOn.includes(PRE_DELETE));
  const hasRun = history[0] !== undefined && isPastPreDelete(history[0]);
  if (!hasRun && lastSuccess(history)) return resources;
  const futile = new Set(hasRun ? hooks : await findStranded(cluster, ground, hooks, resources));
  const reason = hasRun ? 'an earlier uninstall has run it' : 'it uses an object that the failed install did not make';
  for (const { ref } of futile) warnings.push(`the pre-delete hook ${describeRef(ref)} is left out: ${reason}`);
  return resources.map((resource) => (futile.has(resource) ? withoutPreDelete(resource) : resource));
}
