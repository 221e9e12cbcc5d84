import type { Command } from 'commander';
import { DavitError, type DeployOptions } from '../../index.ts';
import { type DeployFlags, deployFrom } from '../flags/deploy.ts';
import { addRemovalFlags, addStackFlags, refuseStackFlags, type StackFlags } from './flags.ts';

export function addStackRunFlags(command: Command): Command {
  return addRemovalFlags(addStackFlags(command));
}

/** The options of `plan` or `deploy` when a release is named. */
export function oneReleaseFrom(
  release: string,
  chart: string | undefined,
  flags: DeployFlags & StackFlags,
): DeployOptions {
  if (chart === undefined) {
    throw new DavitError('usage', 'a release name needs a chart after it', {
      hint: 'give NAME and CHART, or choose a release of davit.yaml with -l name=NAME',
    });
  }
  refuseStackFlags({ ...flags, selector: undefined });
  // With a name, -l is what it is in Helm.
  const labels = [...(flags.labels ?? []), ...(flags.selector ?? []).flatMap((list) => list.split(','))];
  return deployFrom(release, chart, { ...flags, labels });
}
