import { DavitError, type ErrorCode, isDavitError, messageOf } from '../../base/errors.ts';
import type { Value, ValueMap } from '../../base/value.ts';
import { ArgumentError } from '../arguments.ts';
import { positionIn, SyntaxFault } from '../syntax/position.ts';
import type { Operand, Source } from '../syntax/program.ts';
import { describeChain, type Site } from './call-chain.ts';
import type { Evaluator } from './evaluator.ts';
import { ChartFailure, currentOffset, currentStatement, Fault, type Frame } from './frame.ts';

interface Explanation {
  code: ErrorCode;
  message: string;
  hint: string | undefined;
}

const LONGEST_EXCERPT = 160;
const CONVERSIONS: Readonly<Record<string, string>> = {
  string: 'toString',
  int: 'int',
  int64: 'int64',
  float64: 'float64',
};

/** The error for a source that does not parse. For the text given to `tpl`, the call adds its own position. */
export function explainSyntax(error: unknown, source: Source): unknown {
  if (isDavitError(error, 'limit') && source.file) {
    return new DavitError('limit', error.message, { at: { file: source.file }, hint: error.hint });
  }
  if (error instanceof RangeError && source.file) {
    return new DavitError('limit', 'an action is too long to parse', { at: { file: source.file }, hint: 'split it' });
  }
  if (!(error instanceof SyntaxFault)) return error;
  const at = positionIn(source, error.offset);
  const place = source.file ? `${at.file}:${at.line}` : `line ${at.line} of the text given to tpl`;
  return new DavitError('template', `parse error at (${place}): ${error.message}`, {
    at: source.file ? at : undefined,
    hint: error.hint ?? 'check the quotes, parentheses and braces of this action',
  });
}

/** Whatever was thrown while `frame` ran, with its position, the calls that led there and a hint. */
export function explain(error: unknown, frame: Frame | undefined, evaluator: Evaluator): unknown {
  if (!frame) return error instanceof Fault ? new DavitError('template', error.message, { hint: error.hint }) : error;
  const sites: Site[] = [];
  let root = frame;
  for (let level: Frame | undefined = frame; level; level = level.caller) {
    sites.push({ template: level.template, entry: level.entry, offset: currentOffset(level) });
    root = level;
  }
  const unset = evaluator.unsetIn && pathOf(root.data, evaluator.unsetIn, evaluator.unsetKey);
  const { code, message, hint } =
    error instanceof ChartFailure ? chartFailure(error, root, unset) : classify(error, frame, unset);
  const { at, details } = describeChain(sites);
  return new DavitError(code, message, { at, hint, details: [...excerpt(frame), ...details], cause: error });
}

/** Worded as by Helm, which gives the outermost position and counts columns from 0. */
function chartFailure(error: ChartFailure, root: Frame, unset: string | undefined): Explanation {
  const { file, line, column } = positionIn(root.template.source, currentOffset(root));
  return {
    code: 'template',
    message: `execution error at (${file}:${line}:${column - 1}): ${error.message}`,
    hint: unset ? `set ${unset}` : 'the chart refuses these values; change them as its message says',
  };
}

function classify(error: unknown, frame: Frame, unset: string | undefined): Explanation {
  const message = messageOf(error);
  if (isDavitError(error)) return { code: error.code, message, hint: error.hint };
  if (error instanceof RangeError && /^(?:Maximum call stack|Invalid (?:string|array) length)/.test(message)) {
    return { code: 'limit', message: 'a value is too large or too deeply nested', hint: 'make it smaller' };
  }
  if (error instanceof Fault || error instanceof ArgumentError) {
    const hint = error.isUnset ? unsetHint(unset) : error instanceof Fault ? error.hint : argumentHint(error);
    return { code: 'template', message, hint };
  }
  const step = currentStatement(frame).steps?.[frame.step - 1];
  const name = step?.kind === 'call' ? step.name : step?.kind === 'read' ? step.fields.at(-1) : undefined;
  let hint = unset ? unsetHint(unset) : `check the values that ${name ?? 'this action'} is given`;
  if (/^incompatible types.*float64/.test(message))
    hint = 'numbers from values files are floats; convert both with int';
  return { code: 'template', message: name ? `error calling ${name}: ${message}` : message, hint };
}

function unsetHint(path: string | undefined): string {
  if (!path) return 'a value used here is not set: set it, or guard this with if or with';
  return `${path} is not set: set it, or guard this with if or with`;
}

function argumentHint({ expected }: ArgumentError): string {
  if (!expected) return 'put parentheses around an argument that is a call; a piped value counts as the last argument';
  const conversion = CONVERSIONS[expected];
  return conversion ? `convert the value with ${conversion}` : 'check the order of the arguments, and the value';
}

/** The action at fault. Not from the text given to `tpl`, which may be a secret value. */
function excerpt(frame: Frame): string[] {
  const { file, text } = frame.template.source;
  const { offset, length } = currentStatement(frame);
  if (!file || length === 0) return [];
  const shown = text.slice(offset, offset + Math.min(length, LONGEST_EXCERPT)).replace(/\s+/g, ' ');
  return [length > LONGEST_EXCERPT ? `${shown} ...` : shown];
}

/** The path from the top, such as `.Values.image`, whatever the dot or variable through which it was read. */
function pathOf(top: Operand, parent: ValueMap, key: string): string {
  const paths = new Map<Operand, string>([[top, '']]);
  for (const [value, path] of paths) {
    if (value === parent) return `${path}.${key}`;
    if (!(value instanceof Map || Array.isArray(value))) continue;
    value.forEach((member: Value, name: string | number) => {
      if (typeof member !== 'object' || paths.has(member) || (value === top && name === 'Subcharts')) return;
      paths.set(member, typeof name === 'number' ? `${path}[${name}]` : `${path}.${name}`);
    });
  }
  return `.${key}`;
}
