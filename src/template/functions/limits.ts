import { DavitError } from '../../base/errors.ts';
import type { GoFunction, Value } from '../../base/value.ts';
import { checkBudget, checkStringLength } from '../limits.ts';
import type { FunctionTable } from './define.ts';

/** More than fits in a Kubernetes object. */
const MAX_SHORT_TEXT_MIB = 2;

export function checkShortText(text: string): void {
  if (text.length <= MAX_SHORT_TEXT_MIB * 1024 * 1024) return;
  throw new DavitError('limit', `this function takes no text longer than ${MAX_SHORT_TEXT_MIB} MiB`, {
    hint: 'apply it to a smaller part of the text',
  });
}

/** For functions that need many bytes of memory for each character, in steps that cannot be interrupted. */
export function forShortText(table: FunctionTable): FunctionTable {
  function guard(definition: GoFunction): GoFunction {
    const call = (...args: never[]): Value => {
      for (const argument of args) if (typeof argument === 'string') checkShortText(argument);
      return definition.call(...args);
    };
    return { ...definition, call };
  }
  return Object.fromEntries(Object.entries(table).map(([name, definition]) => [name, guard(definition)]));
}

/** Call it as pieces are appended to a text: each piece costs far more memory than its characters. */
export function checkGrowth(text: string, pieces: number): void {
  checkStringLength(text.length);
  if (pieces % 4096 === 0) checkBudget();
}

/** As `replace` with a global pattern, but within the limits however many matches there are. */
export function replaceEach(text: string, pattern: RegExp, replacement: (found: string) => string): string {
  if (text.length < 100_000) return text.replace(pattern, replacement);
  let result = '';
  let from = 0;
  let pieces = 0;
  for (const { 0: found, index } of text.matchAll(pattern)) {
    result += text.slice(from, index) + replacement(found);
    from = index + found.length;
    checkGrowth(result, ++pieces);
  }
  return result + text.slice(from);
}
