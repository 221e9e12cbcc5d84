import { type Command, Option } from 'commander';
import { type Plan, stringifyJson } from '../../index.ts';
import { colorsFor, plain, print, warn } from '../terminal.ts';
import { planMarkdown } from './plan-markdown.ts';
import { planText } from './plan-text.ts';

export type Format = 'text' | 'json' | 'markdown';

export function addFormatFlag(command: Command, description: string): Command {
  return command.addOption(
    new Option('-o, --output <format>', description).choices(['text', 'json', 'markdown']).default('text'),
  );
}

/** What JSON leaves unescaped, `plain` writes as JSON's own escapes. */
export function printJson(value: unknown): void {
  print(plain(stringifyJson(value)));
}

export function showPlan(plan: Plan, format: Format): void {
  for (const warning of plan.warnings) warn(warning);
  if (format === 'json') printJson(plan);
  else print(format === 'markdown' ? planMarkdown(plan) : planText(plan, colorsFor(process.stdout)));
}

export function showDryRun(plan: Plan, format: Format): void {
  showPlan(plan, format);
  if (format === 'text') print('This was a dry run: nothing was changed.');
}
