import type { Command } from 'commander';
import { canonicalJson, formatRelease, getRelease, type ReleaseDetails, writeJsonAsYaml } from '../../index.ts';
import { withExamples } from '../command.ts';
import { addInspectFlags, type InspectFlags, inspectionOf } from '../flags/inspect.ts';
import { addOutputFlag, type OutputFormat } from '../table.ts';
import { printGoJson, printLikeHelm, printStored } from '../views/helm-output.ts';
import { allText, documentsText, metadataShape, metadataText } from '../views/release-text.ts';
import { withCluster } from '../with-cluster.ts';

interface Flags extends InspectFlags {
  output: OutputFormat;
  all?: boolean;
  template?: string;
}

type Show = (release: ReleaseDetails, flags: Flags) => void | Promise<void>;

function showValues(release: ReleaseDetails, { all, output }: Flags): void {
  const values = all ? release.computedValues : release.values;
  if (output === 'json') printGoJson(canonicalJson(values));
  else printLikeHelm(output, values, () => `${all ? 'COMPUTED' : 'USER-SUPPLIED'} VALUES:\n${writeJsonAsYaml(values)}`);
}

/** Helm shows its own labels only where no revision is named. */
function labelledLikeHelm(release: ReleaseDetails, { revision }: Flags): ReleaseDetails {
  // A copy would run the getters that merge and mask the chart's values.
  return revision ? release : Object.assign(release, { labels: release.recordLabels });
}

function showMetadata(details: ReleaseDetails, flags: Flags): void {
  const release = labelledLikeHelm(details, flags);
  printLikeHelm(flags.output, metadataShape(release), () => metadataText(release));
}

async function showAll(release: ReleaseDetails, flags: Flags): Promise<void> {
  const { template } = flags;
  printStored(template ? await formatRelease(labelledLikeHelm(release, flags), template) : allText(release));
}

export function define(command: Command): void {
  const part = (name: string, summary: string, show: Show): Command =>
    withExamples(addInspectFlags(command.command(name).description(summary)), `davit get ${name} web -n shop`).action(
      async (release: string, flags: Flags) =>
        show(await withCluster(flags, (cluster) => getRelease(cluster, inspectionOf(release, flags))), flags),
    );

  addOutputFlag(part('values', 'Print the values that were given', showValues)).option(
    '-a, --all',
    "also print the chart's own values",
  );
  part('manifest', 'Print the manifest', ({ manifest }) => printStored(`${manifest}\n`));
  part('notes', "Print the chart's notes", ({ info }) => printStored(info.notes ? `NOTES:\n${info.notes}\n` : ''));
  part('hooks', 'Print the hooks', ({ hooks }) => printStored(documentsText(hooks)));
  addOutputFlag(part('metadata', 'Print the chart, labels and status', showMetadata));
  addOutputFlag(
    part('injections', 'Print what the release injects into objects of others', ({ injections }, { output }) =>
      printLikeHelm(output, injections, () => documentsText(injections)),
    ),
  );
  part('all', 'Print the status, values, hooks, manifest and notes', showAll).option(
    '--template <text>',
    'print this Go template instead, such as {{.Release.Chart.Metadata.Version}}',
  );
  withExamples(command, 'davit get values web -n shop --all', 'davit get manifest web --revision 3');
}
