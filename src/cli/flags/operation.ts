import { type Command, InvalidArgumentError } from 'commander';
import { type OperationOptions, parseDuration, type RevisionOptions } from '../../index.ts';
import { acceptSilently, refuseHelmFlags } from './helm-only.ts';

export interface OperationFlags {
  timeout?: string;
  wait?: boolean | 'legacy';
  hooks: boolean;
  logs?: boolean;
  forceUnlock?: boolean;
  showSecrets?: boolean;
  description?: string;
  confirm?: boolean;
  dryRun?: boolean;
}

export interface RevisionFlags extends OperationFlags {
  takeOwnership?: boolean;
  recreateImmutable?: boolean;
  allowDataLoss?: boolean;
  disableOpenapiValidation?: boolean;
  recheck?: boolean;
  historyMax?: number;
  cleanupOnFail?: boolean;
}

export function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

export function addOperationFlags(command: Command): Command {
  return acceptSilently(command, '--wait')
    .option('--no-wait', 'do not wait until objects are ready, or gone')
    .option('--wait=legacy', 'do not wait for custom resources, as in Helm 3')
    .on('option:wait=legacy', () => command.setOptionValueWithSource('wait', 'legacy', 'cli'))
    .option('--timeout <duration>', 'how long each hook and each wait may take (default: 5m)')
    .option('--no-hooks', 'run no hooks')
    .option('--logs', "show the new pods' logs and events")
    .option('--description <text>', 'a description for the history')
    .option('--force-unlock', "do not wait for an unfinished operation of Helm's")
    .option('--show-secrets', 'do not mask Secret values in diffs');
}

/** The flags of the commands that write. */
export function addRunFlags(command: Command): Command {
  return command
    .option('--dry-run', 'show the plan, and change nothing')
    .option('--confirm', 'show the plan, and ask before changing anything');
}

export function addRevisionFlags(command: Command): Command {
  const implied = ['--wait-for-jobs', '--force-conflicts', '--server-side', '--replace'];
  return acceptSilently(refuseHelmFlags(addOperationFlags(command)), ...implied)
    .option('--take-ownership', "adopt objects that exist and are not this release's")
    .option('--recreate-immutable', 'delete and create anew an object whose immutable fields change')
    .option('--allow-data-loss', 'consent to what the plan marks as data loss')
    .option('--disable-openapi-validation', 'leave out, with a warning, fields that the cluster does not know')
    .option('--recheck', 'dry-run every object, even those known to be unchanged')
    .option('--history-max <count>', 'the number of revisions to keep; 0 is no limit (default: 10)', wholeNumber)
    .option('--cleanup-on-fail', 'after a failure, delete the objects that this run created');
}

export function operationFrom(flags: OperationFlags): Omit<OperationOptions, 'release'> {
  const { wait, hooks, logs, forceUnlock, showSecrets, description } = flags;
  const timeoutMs = flags.timeout === undefined ? undefined : parseDuration(flags.timeout, '--timeout');
  return { timeoutMs, wait, hooks, logs, forceUnlock, showSecrets, description };
}

export function revisionFrom(flags: RevisionFlags): Omit<RevisionOptions, 'release'> {
  const { takeOwnership, recreateImmutable, allowDataLoss, recheck, historyMax, cleanupOnFail } = flags;
  return {
    ...operationFrom(flags),
    allowUnknownFields: flags.disableOpenapiValidation,
    takeOwnership,
    recreateImmutable,
    allowDataLoss,
    recheck,
    historyMax,
    cleanupOnFail,
  };
}
