import { loadKubeconfig } from '../../kube/kubeconfig.ts';
import type { ConnectOptions } from '../../kube/types.ts';

/** The names of the kubeconfig's contexts. */
export function listContexts({ kubeconfig }: Pick<ConnectOptions, 'kubeconfig'> = {}): string[] {
  return [...loadKubeconfig(kubeconfig).context.keys()];
}
