import { memoize, once } from '../base/collections.ts';
import { DavitError } from '../base/errors.ts';
import { connect } from '../kube/connect.ts';
import { resolveTarget } from '../kube/target.ts';
import type { Cluster, ConnectOptions } from '../kube/types.ts';

/** The connection to a context, or to the current one. */
export type Connect = (context: string | undefined) => Promise<Cluster>;

/** Opens one connection for each context that is asked for, and closes them afterwards. */
export async function withConnections<T>(
  options: ConnectOptions = {},
  work: (connectTo: Connect) => Promise<T>,
): Promise<T> {
  const opened: Promise<Cluster>[] = [];
  const open = memoize((context: string | undefined) => {
    if (opened.length > 0 && (options.server || options.token)) {
      throw new DavitError('usage', 'the releases use several contexts, so one API server or token cannot serve all', {
        hint: 'drop --kube-apiserver and --kube-token and their HELM_ variables, or select releases with -l',
      });
    }
    const cluster = connect({ ...options, context });
    opened.push(cluster);
    return cluster;
  });
  const current = once(() => {
    try {
      return resolveTarget(options).context;
    } catch {
      // Releases that name their context need no current one.
      return undefined;
    }
  });
  try {
    return await work(async (context) => open(!context || context === current() ? options.context : context));
  } finally {
    for (const cluster of await Promise.allSettled(opened)) if (cluster.status === 'fulfilled') cluster.value.close();
  }
}
