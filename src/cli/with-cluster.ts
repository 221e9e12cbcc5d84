import { type Cluster, connect } from '../index.ts';
import { type ClusterFlags, connectOptionsFrom } from './flags/cluster.ts';
import { inform } from './terminal.ts';

/** Connects, says where to, and closes the connection afterwards. */
export async function withCluster<T>(flags: ClusterFlags, work: (cluster: Cluster) => Promise<T>): Promise<T> {
  const cluster = await connect(connectOptionsFrom(flags));
  inform(`Context ${cluster.context}, namespace ${cluster.namespace}`);
  try {
    return await work(cluster);
  } finally {
    cluster.close();
  }
}
