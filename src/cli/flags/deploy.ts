import { type Command, Option } from 'commander';
import { DavitError, type DeployOptions } from '../../index.ts';
import { collect } from '../command.ts';
import { addChartFlags, type ChartFlags, chartSourceFrom } from './chart.ts';
import { addClusterFlags, type ClusterFlags } from './cluster.ts';
import { acceptSilently } from './helm-only.ts';
import { addRevisionFlags, type RevisionFlags, revisionFrom } from './operation.ts';
import {
  addRenderingFlags,
  addValuesFlags,
  collectList,
  type RenderingFlags,
  renderingFrom,
  type ValuesFlags,
  valuesFrom,
} from './values.ts';

/** The flags that `plan` and `deploy` share, so that one command line serves for both. */
export interface DeployFlags extends ClusterFlags, RevisionFlags, ValuesFlags, RenderingFlags, ChartFlags {
  createNamespace?: boolean;
  skipCrds?: boolean;
  always?: boolean;
  rollbackOnFailure?: boolean;
  resetValues?: boolean;
  reuseValues?: boolean;
  resetThenReuseValues?: boolean;
  labels?: string[];
  patch?: string[];
  owner?: string;
  only?: string[];
  skip?: string[];
  hideNotes?: boolean;
}

export function addDeployFlags(command: Command): Command {
  addRevisionFlags(acceptSilently(command, '-i, --install', '--hide-secret'))
    .option('--create-namespace', 'create the namespace if it is missing')
    .option('--rollback-on-failure', 'after a failure, restore what was there before (also --atomic)')
    .addOption(new Option('--atomic').hideHelp().implies({ rollbackOnFailure: true }))
    .option('--always', 'make a revision, and run the hooks, even if nothing differs')
    .option('--skip-crds', 'leave the CRDs in crds/ alone')
    .option('--only <filter>', 'deploy and prune only KIND, KIND/NAME or what a label selector matches', collect)
    .option('--skip <filter>', 'neither deploy nor prune what this matches', collect)
    .option('--owner <kind/name>', 'set this object as the owner of the objects')
    .option('--labels <key=value>', "labels for the release's records (with NAME, also -l)", collectList)
    .option('--hide-notes', "do not print the chart's notes")
    .optionsGroup('Values and rendering:');
  addRenderingFlags(addValuesFlags(command))
    .option('--patch <file>', 'apply these JSON patches after rendering', collect)
    .option('--reuse-values', "put the given values over the last revision's, and keep its chart's defaults")
    .option('--reset-then-reuse-values', "put the given values over the last revision's, with the new defaults")
    .option('--reset-values', "use none of the last revision's values")
    .optionsGroup('Fetching the chart:');
  return addClusterFlags(addChartFlags(command));
}

function labelsFrom(pairs: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    pairs.map((pair) => {
      const [, key, value] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
      if (key === undefined) throw new DavitError('usage', `--labels takes KEY=VALUE, not ${JSON.stringify(pair)}`);
      return [key, value ?? ''];
    }),
  );
}

export function deployFrom(release: string, chart: string, flags: DeployFlags): DeployOptions {
  return {
    release,
    chart,
    source: chartSourceFrom(flags),
    ...revisionFrom(flags),
    ...valuesFrom(flags),
    ...renderingFrom(flags),
    createNamespace: flags.createNamespace,
    skipCrds: flags.skipCrds,
    always: flags.always,
    rollbackOnFailure: flags.rollbackOnFailure,
    resetValues: flags.resetValues,
    reuseValues: flags.reuseValues,
    resetThenReuseValues: flags.resetThenReuseValues,
    owner: flags.owner,
    only: flags.only,
    skip: flags.skip,
    labels: labelsFrom(flags.labels),
    patches: flags.patch,
  };
}
