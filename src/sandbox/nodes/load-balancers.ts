import { digObjects, digString } from '../../base/json.ts';
import { type KubeObject, refOf } from '../../base/object.ts';
import type { Cluster } from '../../kube/types.ts';
import type { Controller } from './reconcile.ts';

/** Gives each load balancer a host name, under a top-level domain that never resolves. */
export function loadBalancerController(cluster: Cluster): Controller {
  return {
    collection: { apiVersion: 'v1', kind: 'Service' },
    async reconcile(service: KubeObject): Promise<undefined> {
      if (digString(service, 'spec', 'type') !== 'LoadBalancer') return;
      if (digString(service, 'spec', 'loadBalancerClass') === 'sandbox/never-ready') return;
      if (digObjects(service, 'status', 'loadBalancer', 'ingress').length > 0) return;
      const { name, namespace } = service.metadata;
      const status = { loadBalancer: { ingress: [{ hostname: `${name}.${namespace}.sandbox.invalid` }] } };
      await cluster.patch(refOf(service), 'merge', { status }, { subresource: 'status' });
    },
  };
}
