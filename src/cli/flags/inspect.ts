import type { Command } from 'commander';
import type { InspectOptions } from '../../index.ts';
import { addClusterFlags, type ClusterFlags } from './cluster.ts';
import { wholeNumber } from './operation.ts';

export interface InspectFlags extends ClusterFlags, Pick<InspectOptions, 'revision' | 'showSecrets'> {}

/** The argument and flags of a command that shows one revision. */
export function addInspectFlags(command: Command): Command {
  return addClusterFlags(
    command
      .argument('<name>', 'the name of the release')
      .option('--revision <revision>', 'the revision to show (default: the newest)', wholeNumber)
      .option('--show-secrets', 'do not mask secret values'),
  );
}

export function inspectionOf(release: string, { revision, showSecrets }: InspectFlags): InspectOptions {
  return { release, revision, showSecrets };
}
