import { type Cluster, connect, listContexts, listReleases, releaseHistory } from '../../index.ts';
import { type ClusterFlags, connectOptionsFrom } from '../flags/cluster.ts';

export interface Candidate {
  word: string;
  description?: string;
}

/** What has been typed so far. */
export interface Typed {
  flags: ClusterFlags;
  operands: readonly string[];
}

export type Source = (typed: Typed) => Promise<Candidate[]>;

/** Someone is waiting at the keyboard. */
const PATIENCE_MS = 2000;

async function ask<T>(
  flags: ClusterFlags,
  question: (cluster: Cluster, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const cluster = await connect({ ...connectOptionsFrom(flags), onWarning: undefined });
  try {
    return await question(cluster, AbortSignal.timeout(PATIENCE_MS));
  } finally {
    cluster.close();
  }
}

export async function contexts({ flags }: Typed): Promise<Candidate[]> {
  return listContexts(flags).map((word) => ({ word }));
}

export async function namespaces({ flags }: Typed): Promise<Candidate[]> {
  const found = await ask(flags, (cluster, signal) =>
    cluster.list({ apiVersion: 'v1', kind: 'Namespace' }, { metadataOnly: true, signal }),
  );
  return found.map(({ metadata }) => ({ word: metadata.name ?? '' }));
}

export async function releases({ flags }: Typed): Promise<Candidate[]> {
  const list = await ask(flags, (cluster, signal) => listReleases(cluster, { brief: true, signal }));
  return list.releases.map(({ name, revision, status }) => ({
    word: name,
    description: `revision ${revision}, ${status}`,
  }));
}

export async function revisions({ flags, operands: [release = ''] }: Typed): Promise<Candidate[]> {
  const history = await ask(flags, (cluster, signal) => releaseHistory(cluster, { release, signal }));
  return history.map(({ revision, chart, status }) => ({ word: String(revision), description: `${chart}, ${status}` }));
}
