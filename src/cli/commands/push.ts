import type { Command } from 'commander';
import { pushChart } from '../../index.ts';
import { withExamples } from '../command.ts';
import { type AccessFlags, accessFrom, addAccessFlags } from '../flags/chart.ts';
import { print } from '../terminal.ts';

export function define(command: Command): void {
  withExamples(addAccessFlags(command), 'davit push web-2.1.0.tgz oci://ghcr.io/acme')
    .argument('<archive>', 'a .prov file beside it is pushed too')
    .argument('<remote>', "oci://HOST/PATH; the chart's name and version are added to it")
    .action(async (archive: string, remote: string, flags: AccessFlags) => {
      const { reference, digest } = await pushChart(archive, remote, accessFrom(flags));
      print(`Pushed: ${reference}\nDigest: ${digest}`);
    });
}
