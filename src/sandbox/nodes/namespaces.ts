import { digObjects } from '../../base/json.ts';
import type { KubeObject } from '../../base/object.ts';
import type { Cluster } from '../../kube/types.ts';
import type { Controller } from './reconcile.ts';

/**
 * Lets an emptied namespace go when only failed discovery holds it. No pod serves a chart's APIService here, so a
 * chart such as metrics-server would otherwise keep every namespace from being deleted.
 */
export function namespaceController(cluster: Cluster): Controller {
  return {
    collection: { apiVersion: 'v1', kind: 'Namespace', fieldSelector: 'status.phase=Terminating' },
    async reconcile(namespace: KubeObject): Promise<undefined> {
      const obstacles = digObjects(namespace, 'status', 'conditions').filter(({ status }) => status === 'True');
      if (obstacles.length !== 1 || obstacles[0]?.type !== 'NamespaceDeletionDiscoveryFailure') return;
      await cluster.replace({ ...namespace, spec: { finalizers: [] } }, { subresource: 'finalize' });
    },
  };
}
