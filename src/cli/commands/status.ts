import type { Command } from 'commander';
import { releaseStatus } from '../../index.ts';
import { withExamples } from '../command.ts';
import { acceptSilently } from '../flags/helm-only.ts';
import { addInspectFlags, type InspectFlags, inspectionOf } from '../flags/inspect.ts';
import { addOutputFlag, type OutputFormat } from '../table.ts';
import { printLikeHelm } from '../views/helm-output.ts';
import { statusShape, statusText } from '../views/status-text.ts';
import { withCluster } from '../with-cluster.ts';

export function define(command: Command): void {
  addInspectFlags(addOutputFlag(acceptSilently(command, '--show-resources', '--show-desc')));
  withExamples(command, 'davit status web -n shop', 'davit status web --revision 3 -o json');
  command.action(async (release: string, flags: InspectFlags & { output: OutputFormat }) => {
    const status = await withCluster(flags, (cluster) => releaseStatus(cluster, inspectionOf(release, flags)));
    printLikeHelm(flags.output, statusShape(status), () => statusText(status));
  });
}
