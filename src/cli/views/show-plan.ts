import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Plan, stringifyJson } from '../../index.ts';
import { colorsFor, plain, print, warn } from '../terminal.ts';
import { planMarkdown } from './plan-markdown.ts';
import { planText } from './plan-text.ts';

export type Format = 'text' | 'json' | 'markdown';

const FORMATS: readonly Format[] = ['text', 'json', 'markdown'];

function parseFormat(text: string): Format {
  // `table` is Helm's name for the form that people read.
  const format = FORMATS.find((name) => name === (text === 'table' ? 'text' : text));
  if (format) return format;
  throw new InvalidArgumentError(`Use ${FORMATS.join(', ')}; for the release as YAML, run davit status -o yaml.`);
}

export function addFormatFlag(command: Command, description: string): Command {
  const option = new Option('-o, --output <format>', description);
  return command.addOption(option.choices(FORMATS).argParser(parseFormat).default('text'));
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
