import { uniqueBy } from '../base/collections.ts';
import { type Cluster, isKubeError } from '../kube/types.ts';
import type { Revision } from '../release/history.ts';
import { ReleaseStore } from '../release/store.ts';
import type { Connect } from './connections.ts';
import { type Entry, idOf, type Stack } from './file/load.ts';
import { isOfThisInstance, namespaceSourceOf, selectorOf } from './marks.ts';
import type { StackMember, StackOptions } from './types.ts';

export interface Dropped {
  member: StackMember;
  cluster: Cluster;
  installedAt: number;
}

/** Two contexts can be one cluster, and a namespace that the file leaves open can be any. So a doubt means listed. */
function isListed({ entries }: Stack, { name, namespace }: Revision): boolean {
  return entries.some(
    (entry) => entry.member.name === name && (entry.member.namespace === namespace || namespaceSourceOf(entry)),
  );
}

async function markedRevisions(
  stack: Stack,
  cluster: Cluster,
  options: StackOptions,
  warnings: string[],
): Promise<Revision[]> {
  const selector = `${selectorOf(stack)},status!=superseded`;
  const within = (namespace: string | undefined): Promise<Revision[] | undefined> =>
    new ReleaseStore(cluster, namespace, options.overrides?.driver)
      .revisions(selector, options.signal)
      .catch((error) => {
        if (!isKubeError(error, 403)) throw error;
        return undefined;
      });
  const all = await within(options.confineTo?.namespace);
  if (all) return all;
  if (options.prune)
    warnings.push("listing releases in all namespaces is forbidden, so only the file's namespaces are pruned");
  const namespaces = new Set([cluster.namespace, ...stack.entries.map(({ member }) => member.namespace)]);
  return (await Promise.all([...namespaces].map(within))).flatMap((revisions) => revisions ?? []);
}

/** The releases that a file of this name deployed in this environment, and that it no longer lists; the newest first. */
export async function findDropped(
  stack: Stack,
  selected: readonly Entry[],
  connectTo: Connect,
  options: StackOptions,
  warnings: string[],
): Promise<Dropped[]> {
  if (!stack.name) return [];
  const contexts = stack.entries.length > 0 ? selected.map(({ member }) => member.context) : [stack.context];
  const connected = await Promise.all(
    [...new Set(contexts)].map(async (context) => ({ context, cluster: await connectTo(context) })),
  );
  const places = uniqueBy(connected, ({ cluster }) => cluster.server);
  const found = await Promise.all(
    places.map(async ({ context, cluster }) => {
      const marked = await markedRevisions(stack, cluster, options, warnings);
      const unlisted = uniqueBy(marked, (revision) => idOf(revision, false)).filter((one) => !isListed(stack, one));
      return Promise.all(
        unlisted.map(async ({ name, namespace, number }): Promise<Dropped[]> => {
          // An older revision may have the marks of a release that has moved to another file since.
          const store = new ReleaseStore(cluster, namespace, options.overrides?.driver);
          const [latest] = await store.history(name, options.signal);
          if (latest?.number !== number || latest.status === 'uninstalled' || !isOfThisInstance(latest, cluster))
            return [];
          const member = { id: idOf({ name, namespace, context }, places.length > 1), name, namespace, context };
          return [{ member, cluster, installedAt: Date.parse((await latest.record()).info.first_deployed ?? '') || 0 }];
        }),
      );
    }),
  );
  return found.flat(2).sort((a, b) => b.installedAt - a.installedAt);
}
