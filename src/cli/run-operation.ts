import {
  type DavitError,
  describeRef,
  formatDuration,
  isDavitError,
  messageOf,
  type OperationOptions,
  type OperationResult,
  type RevisionResult,
} from '../index.ts';
import type { CommandContext } from './command.ts';
import { colorsFor, plain, print } from './terminal.ts';
import { planMarkdown } from './views/plan-markdown.ts';
import { countsOf, plural, remarks } from './views/plan-words.ts';
import { fullPlan, openProgress, PAST_TENSE } from './views/progress.ts';
import { type Format, printJson } from './views/show-plan.ts';

export type Controls = Required<Pick<OperationOptions, 'signal' | 'onEvent'>> & Pick<OperationOptions, 'confirm'>;

interface Flags {
  output: Format;
  confirm?: boolean;
  hideNotes?: boolean;
}

function resultLines(result: OperationResult | RevisionResult, hideNotes: boolean | undefined): string[] {
  const { plan, changed } = result;
  const { name, namespace, revision } = plan.release ?? {};
  const { bold, cyan } = colorsFor(process.stdout);
  const counts = countsOf(plan).map(([action, count]) => `${count} ${PAST_TENSE[action]}`);
  const effort = `${counts.join(', ') || 'no object changed'}, in ${formatDuration(performance.now())}`;
  if (!('notes' in result)) {
    const left = plan.kept.map((object) => `  ${plain(`${describeRef(object)}: ${object.reason}`)}`);
    const outcome = changed ? `uninstalled from ${namespace}: ${effort}` : 'is uninstalled already';
    return [bold(`Release ${name} ${outcome}`), ...(left.length > 0 ? ['Left in the cluster:', ...left] : [])];
  }
  if (!changed) {
    const notes = remarks(plan).map((remark) => `${cyan('note:')} ${plain(remark)}`);
    return [
      ...notes,
      bold(
        `Release ${name} is up to date at revision ${revision}: no changes to ${plural(plan.unchanged + plan.skipped.length, 'object')}`,
      ),
    ];
  }
  const verb = plan.operation === 'rollback' ? 'rolled back' : plan.operation === 'install' ? 'installed' : 'upgraded';
  const notes =
    result.notes.trim() && !hideNotes ? ['', 'NOTES:', plain(result.notes.trim().replaceAll('\r\n', '\n'))] : [];
  return [bold(`Release ${name} ${verb} in ${namespace} as revision ${revision}: ${effort}`), ...notes];
}

/** Runs an operation that writes, and shows its progress and its result. */
export async function runOperation(
  flags: Flags,
  context: CommandContext,
  operation: (controls: Controls) => Promise<OperationResult | RevisionResult | undefined>,
): Promise<void> {
  const signal = context.interrupt();
  const view = openProgress(flags.output, flags.confirm);
  const confirm: Controls['confirm'] = flags.confirm ? (plan) => view.ask(fullPlan(plan), signal) : undefined;
  let result: Awaited<ReturnType<typeof operation>>;
  try {
    result = await operation({ signal, confirm, onEvent: view.onEvent });
  } catch (error) {
    const { code = 'unexpected', details = [], at, hint } = isDavitError(error) ? error : ({} as Partial<DavitError>);
    if (flags.output === 'json')
      printJson({ time: new Date().toISOString(), type: 'failed', code, message: messageOf(error), at, details, hint });
    throw error;
  } finally {
    view.close();
  }

  if (flags.output === 'json') {
    // Not the notes, which may tell a password.
    printJson({
      time: new Date().toISOString(),
      type: 'finished',
      changed: result?.changed ?? false,
      release: result?.plan.release,
    });
  } else if (!result) {
    print('There is no such release, so nothing was changed');
  } else {
    print(flags.output === 'markdown' ? planMarkdown(result.plan) : resultLines(result, flags.hideNotes).join('\n'));
  }
}
