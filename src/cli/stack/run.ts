import type { ChalkInstance } from 'chalk';
import {
  type DavitError,
  describeRef,
  formatDuration,
  isDavitError,
  messageOf,
  type ReleaseOutcome,
  type StackPlan,
  type StackResult,
  type StackRunOptions,
} from '../../index.ts';
import type { CommandContext } from '../command.ts';
import { reportError } from '../report-error.ts';
import { colorsFor, plain, print, warn } from '../terminal.ts';
import { escapeMarkdown } from '../views/plan-markdown.ts';
import { countsOf, plural } from '../views/plan-words.ts';
import { openProgress, PAST_TENSE } from '../views/progress.ts';
import { type Format, printJson } from '../views/show-plan.ts';
import {
  aligned,
  announceContexts,
  droppedNotes,
  markdownTable,
  stackText,
  warningOf,
  warningsOf,
} from './plan-view.ts';

type Controls = Pick<StackRunOptions, 'signal' | 'onPlan' | 'onEvent' | 'confirm'>;

interface Flags {
  output: Format;
  confirm?: boolean;
  hideNotes?: boolean;
}

const OUTCOMES = ['changed', 'unchanged', 'failed', 'skipped'] as const;

function detailOf({ id, outcome, action, plan, error, reason = '' }: ReleaseOutcome): string {
  if (outcome === 'skipped') return reason;
  if (outcome === 'failed') return messageOf(error).replace(`release ${id}: `, '').split('\n', 1).join('');
  if (!plan || (outcome === 'unchanged' && action !== 'deploy')) return 'not installed';
  const revision = `revision ${plan.release?.revision}`;
  if (outcome === 'unchanged') return revision;
  const counts = countsOf(plan).map(([change, count]) => `${count} ${PAST_TENSE[change]}`);
  const done =
    action === 'deploy' ? `${plan.operation === 'install' ? 'installed' : 'upgraded'} as ${revision}` : 'uninstalled';
  return `${done}: ${counts.join(', ') || 'no object changed'}`;
}

function rowsOf({ releases }: StackResult): [string, string, string][] {
  return releases.map((release) => [release.id, release.outcome, detailOf(release)]);
}

function remarksOf({ releases, dropped }: StackResult): string[] {
  const left = releases
    .filter(({ action, outcome }) => action !== 'deploy' && outcome === 'changed')
    .flatMap(({ id, plan }) => (plan?.kept ?? []).map((one) => `${id} left ${describeRef(one)}: ${one.reason}`));
  return [...left, ...droppedNotes(dropped)];
}

function totals({ releases }: StackResult): string {
  const counts = OUTCOMES.map((word) => [releases.filter(({ outcome }) => outcome === word).length, word] as const);
  const named = counts.filter(([count]) => count > 0).map(([count, word]) => `${count} ${word}`);
  return `${plural(releases.length, 'release')}: ${named.join(', ') || 'nothing to do'}, in ${formatDuration(performance.now())}`;
}

function resultText(result: StackResult, hideNotes: boolean | undefined): string {
  const colors = colorsFor(process.stdout);
  const paints: Record<string, ChalkInstance> = { changed: colors.green, failed: colors.red, skipped: colors.yellow };
  const notes = result.releases.flatMap(({ id, notes = '' }) =>
    notes.trim() && !hideNotes ? [plain(`NOTES of ${id}:\n${notes.trim().replaceAll('\r\n', '\n')}\n`)] : [],
  );
  return [
    ...notes,
    ...aligned(rowsOf(result), (word) => paints[word] ?? colors.dim),
    ...remarksOf(result).map((remark) => `${colors.cyan('note:')} ${plain(remark)}`),
    colors.bold(totals(result)),
  ].join('\n');
}

function resultMarkdown(result: StackResult): string {
  const remarks = remarksOf(result).map((remark) => `- ${escapeMarkdown(remark)}`);
  return [`**${totals(result)}**`, markdownTable(['Release', 'Outcome', 'Details'], rowsOf(result)), ...remarks].join(
    '\n\n',
  );
}

function errorJson(error: unknown): object {
  const { code, details = [], at, hint }: Partial<DavitError> = isDavitError(error) ? error : {};
  return { code: code ?? 'unexpected', message: messageOf(error), at, details, hint };
}

/** Without the notes, which may tell a password. */
function resultJson({ succeeded, changed, releases, dropped }: StackResult): object {
  const brief = releases.map(({ plan, error, notes: _notes, ...release }) => ({
    ...release,
    revision: plan?.release?.revision,
    error: error === undefined ? undefined : errorJson(error),
  }));
  return { time: new Date().toISOString(), type: succeeded ? 'finished' : 'failed', changed, releases: brief, dropped };
}

/** Runs the releases of a file, and shows their progress and how each has ended. */
export async function runStack(
  flags: Flags,
  context: CommandContext,
  operation: (controls: Controls) => Promise<StackResult>,
): Promise<void> {
  const signal = context.interrupt();
  const view = openProgress(flags.output, flags.confirm);
  let warned = new Set<string>();
  const onPlan = (plan: StackPlan): void => {
    announceContexts(plan);
    // A release's own warnings come when its turn does, which is too late for someone who is asked.
    warned = new Set(flags.confirm ? warningsOf(plan) : plan.warnings);
    for (const warning of warned) warn(warning);
  };
  const onEvent: Controls['onEvent'] = (event, id) => {
    if (event.type !== 'planned' || flags.output === 'json') return view.onEvent(event, id);
    const warnings = event.plan.warnings.filter((text) => !warned.has(warningOf(id, text)));
    view.onEvent({ ...event, plan: { ...event.plan, warnings } }, id);
  };
  const ask = (plan: StackPlan): Promise<boolean> => view.ask(stackText(plan, colorsFor(process.stderr)), signal);
  let result: StackResult;
  try {
    result = await operation({ signal, onPlan, onEvent, confirm: flags.confirm ? ask : undefined });
  } catch (error) {
    if (flags.output === 'json') printJson({ time: new Date().toISOString(), type: 'failed', ...errorJson(error) });
    throw error;
  } finally {
    view.close();
  }

  for (const error of new Set(result.releases.map((release) => release.error))) if (error) reportError(error);
  if (flags.output === 'json') printJson(resultJson(result));
  else print(flags.output === 'markdown' ? resultMarkdown(result) : resultText(result, flags.hideNotes));
  if (!result.succeeded) process.exitCode = 1;
}
