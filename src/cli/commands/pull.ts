import type { Command } from 'commander';
import { pullChart } from '../../index.ts';
import { withExamples } from '../command.ts';
import { addSourceFlags, type ChartFlags, chartSourceFrom } from '../flags/chart.ts';
import { inform, plain, print } from '../terminal.ts';

interface Flags extends ChartFlags {
  destination?: string;
  untar?: boolean;
  untardir?: string;
  prov?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<chart...>', 'repository/name, a name with --repo, the URL of an archive, or oci://...')
    .option('-d, --destination <folder>', 'where to save it (default: here)')
    .option('--untar', 'unpack it into a new folder')
    .option('--untardir <folder>', 'where that folder goes, from the destination')
    .option('--prov', 'save the provenance file too, without checking it');
  withExamples(
    addSourceFlags(command),
    'davit pull acme/web --version ^2 --untar',
    'davit pull oci://ghcr.io/acme/web:2.1.0',
  ).action(async (charts: string[], flags: Flags) => {
    const { destination, untar, untardir: untarDir, prov: provenance } = flags;
    const options = { ...chartSourceFrom(flags), destination, untar, untarDir, provenance };
    for (const chart of charts) {
      const { path, manifestDigest, verification } = await pullChart(chart, options);
      inform(`Pulled: ${path}`);
      if (manifestDigest) inform(`Digest: ${manifestDigest}`);
      if (!verification) continue;
      for (const identity of verification.signedBy) print(`Signed by: ${plain(identity)}`);
      print(`Using Key With Fingerprint: ${verification.fingerprint}`);
      print(`Chart Hash Verified: ${verification.digest}`);
    }
  });
}
