import type { Command } from 'commander';
import { DavitError, type StackSelection } from '../../index.ts';
import { collect } from '../command.ts';
import { wholeNumber } from '../flags/operation.ts';

export interface StackFlags {
  file?: string;
  environment?: string;
  selector?: string[];
  includeNeeds?: boolean;
  prune?: boolean;
  parallel?: number;
  namespace?: string;
  kubeContext?: string;
}

const FILE_ONLY = ['file', 'environment', 'selector', 'includeNeeds', 'prune', 'parallel'];

/** The flags that cannot mean the same for every release, each with what to do instead. */
const ONE_RELEASE_ONLY: Readonly<Record<string, string>> = {
  values: 'name another davit.yaml with --file; list values files under values in the file',
  version: 'set version in the file',
  repo: 'set repo in the file',
  username: 'set username in the file',
  password: 'set password in the file, as {$env: NAME}',
  reuseValues: 'the file is the whole truth, so earlier values are never reused',
  resetThenReuseValues: 'the file is the whole truth, so earlier values are never reused',
};

export function addSelectionFlags(command: Command, aboutFile: string): Command {
  return command
    .optionsGroup('Several releases:')
    .option('--file <file>', aboutFile)
    .option('-e, --environment <name>', "one of the file's environments")
    .option('-l, --selector <labels>', 'only the releases with these labels, such as tier=front or name=web', collect);
}

export function addStackFlags(command: Command): Command {
  return addSelectionFlags(command, 'the file to read when no release is named (default: davit.yaml)').option(
    '--include-needs',
    'with -l, also the releases that those need',
  );
}

export function addRemovalFlags(command: Command): Command {
  return command
    .option('--prune', 'uninstall the releases that were dropped from the file')
    .option('--parallel <count>', 'releases at work at once (default: 32)', wholeNumber);
}

function firstGiven(flags: object, names: readonly string[]): [name: string, flag: string] | undefined {
  const name = names.find((one) => (flags as Record<string, unknown>)[one] !== undefined);
  return name ? [name, `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`] : undefined;
}

export function refuseStackFlags(flags: StackFlags): void {
  const [, flag] = firstGiven(flags, FILE_ONLY) ?? [];
  if (!flag) return;
  throw new DavitError('usage', `${flag} is for the releases of a davit.yaml, so it cannot go with a name or chart`, {
    hint: 'drop the arguments; one release of the file is chosen with -l name=NAME',
  });
}

export function selectionFrom(flags: StackFlags): StackSelection {
  const [name, flag] = firstGiven(flags, Object.keys(ONE_RELEASE_ONLY)) ?? [];
  if (name) {
    throw new DavitError('usage', `${flag} is for one release, so it needs NAME and CHART`, {
      hint: ONE_RELEASE_ONLY[name],
    });
  }
  const { file, environment, selector, includeNeeds, namespace, kubeContext } = flags;
  return { file, environment, selectors: selector, includeNeeds, confineTo: { namespace, context: kubeContext } };
}
