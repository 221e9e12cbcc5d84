import type { Command } from 'commander';
import { DavitError, importHelmfile, importReleases } from '../../index.ts';
import { withExamples } from '../command.ts';
import { addClusterFlags, type ClusterFlags } from '../flags/cluster.ts';
import { plain, print } from '../terminal.ts';
import { plural } from '../views/plan-words.ts';
import { withCluster } from '../with-cluster.ts';

interface Flags extends ClusterFlags {
  file: string;
}

export function define(command: Command): void {
  command
    .argument('[helmfile]', 'a helmfile.yaml without templates; without it, the releases of a namespace are read')
    .option('--file <file>', 'the file to write; values files and charts go beside it', 'davit.yaml');
  addClusterFlags(command).action(run);
  withExamples(command, 'davit import -n shop --file shop/davit.yaml', 'davit import helmfile.yaml');
}

async function run(helmfile: string | undefined, flags: Flags): Promise<void> {
  const { file, ...clusterFlags } = flags;
  if (helmfile !== undefined && Object.keys(clusterFlags).length > 0) {
    throw new DavitError('usage', 'a helmfile is imported without a cluster', {
      hint: 'drop -n and the other cluster flags, or drop the helmfile to import live releases',
    });
  }
  const { releases, written, notes } =
    helmfile === undefined
      ? await withCluster(flags, (cluster) => importReleases(cluster, { file }))
      : await importHelmfile(helmfile, { file });
  for (const note of notes) print(`note: ${plain(note)}`);
  const others = written.length > 1 ? ` and ${plural(written.length - 1, 'file')} beside it` : '';
  print(plain(`Wrote ${plural(releases, 'release')} to ${file}${others}. Check with: davit plan --file ${file}`));
}
