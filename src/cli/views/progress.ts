import { DavitError, describeRef, formatDuration, type Plan, type RunEvent, type StepAction } from '../../index.ts';
import { colorsFor, plain } from '../terminal.ts';
import { planBrief, planText } from './plan-text.ts';
import { isLiveTerminal, openScreen, type Wait } from './screen.ts';
import { type Format, printJson } from './show-plan.ts';

/** Shows a run as it goes. */
export interface ProgressView {
  /** `label` tells the releases of one run apart. */
  onEvent(event: RunEvent, label?: string): void;
  /** Shows the text, and asks whether to go on. */
  ask(text: string, signal: AbortSignal): Promise<boolean>;
  close(): void;
}

export const PAST_TENSE: Readonly<Record<StepAction, string>> = {
  create: 'created',
  update: 'updated',
  recreate: 'recreated',
  apply: 'applied',
  delete: 'deleted',
  wait: 'ready',
};

/** A status that passes sooner is not worth a line. */
const STATUS_DELAY_MS = 1000;

async function askOnTerminal(signal: AbortSignal): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  const reader = createInterface({ input: process.stdin, terminal: false, signal });
  process.stderr.write('Go ahead? [y/N] ');
  try {
    for await (const answer of reader) return /^y(es)?$/i.test(answer.trim());
  } finally {
    reader.close();
  }
  signal.throwIfAborted();
  process.stderr.write('\n');
  throw new DavitError('aborted', '--confirm got no answer, so nothing was changed', {
    hint: 'without a terminal, review with davit plan --out FILE and then run davit deploy --plan FILE',
  });
}

/** The plan's diffs can be megabytes, and `davit plan -o json` has them. */
function asJsonLine(event: RunEvent): object {
  if (event.type !== 'planned') return event;
  const { operation, release, chart, hasChanges, changes, kept, warnings } = event.plan;
  const brief = changes.map(({ action, apiVersion, kind, namespace, name, reason, dataLoss, drift }) => ({
    action,
    apiVersion,
    kind,
    namespace,
    name,
    reason,
    dataLoss,
    drift,
  }));
  return { type: 'planned', operation, release, chart, hasChanges, changes: brief, kept, warnings };
}

export function fullPlan(plan: Plan): string {
  return planText(plan, colorsFor(process.stderr));
}

/** With `asks`, the plan is left for `ask` to show. */
export function openProgress(format: Format, asks = false): ProgressView {
  const colors = colorsFor(process.stderr);
  const waits = new Map<string, Wait & { timer?: NodeJS.Timeout; shown?: string }>();
  const screen = openScreen(() => [...waits.values()]);
  const endWait = (name: string): void => {
    clearTimeout(waits.get(name)?.timer);
    waits.delete(name);
  };

  function noteStatus(name: string, status: string): void {
    const wait = waits.get(name);
    if (!wait) return;
    wait.text = `${name}: ${plain(status)}`;
    if (isLiveTerminal()) return;
    wait.timer ??= setTimeout(() => {
      if (wait.shown !== wait.text) screen.write(`waiting   ${wait.text}`);
      Object.assign(wait, { timer: undefined, shown: wait.text });
    }, STATUS_DELAY_MS).unref();
  }

  function show(event: RunEvent, prefix: string): void {
    const name = 'ref' in event ? `${prefix}${plain(describeRef(event.ref))}` : prefix;
    if (event.type === 'planned' || event.type === 'step-started') endWait(prefix);
    switch (event.type) {
      case 'planned':
        for (const warning of event.plan.warnings)
          screen.write(`${colors.yellow('warning:')} ${prefix}${plain(warning)}`);
        if (!asks && event.plan.hasChanges) screen.write(planBrief(event.plan, colors));
        return;
      case 'step-started':
        waits.set(name, { text: name, startedAt: performance.now() });
        return;
      case 'step-finished': {
        endWait(name);
        if (event.outcome === 'cancelled') return;
        const word =
          event.outcome === 'failed'
            ? colors.red('failed'.padEnd(9))
            : colors.green((event.hook && event.action === 'wait' ? 'completed' : PAST_TENSE[event.action]).padEnd(9));
        const extras = [event.hook && `${event.hook} hook`, event.ms >= 1000 && formatDuration(event.ms)]
          .filter(Boolean)
          .join(', ');
        screen.write(`${word} ${name}${extras ? colors.dim(` (${extras})`) : ''}`);
        return;
      }
      case 'status':
        noteStatus(name, event.status);
        return;
      case 'log':
        screen.write(`${colors.dim(plain(`${prefix}${event.pod}/${event.container} |`))} ${plain(event.line)}`);
        return;
      case 'cluster-event':
        screen.write(
          (event.warning ? colors.yellow : colors.dim)(
            plain(`${prefix}${event.about}: ${event.reason}: ${event.message}`),
          ),
        );
        return;
      case 'waiting':
        waits.set(prefix, { text: prefix + plain(event.message), startedAt: performance.now() });
        screen.write(prefix + plain(event.message));
        return;
      case 'rolling-back':
      case 'warning':
        screen.write(`${colors.yellow('warning:')} ${prefix}${plain(event.message)}`);
        return;
    }
  }

  return {
    onEvent(event: RunEvent, label?: string): void {
      if (format === 'json') printJson({ time: new Date().toISOString(), label, ...asJsonLine(event) });
      else show(event, label ? `[${plain(label)}] ` : '');
    },
    ask(text: string, signal: AbortSignal): Promise<boolean> {
      screen.write(text);
      screen.clear();
      return askOnTerminal(signal);
    },
    close(): void {
      for (const name of waits.keys()) endWait(name);
      screen.close();
    },
  };
}
