import { type GoFunction, GoInt, type Value } from '../../base/value.ts';
import { sprint, sprintln } from '../fmt/print.ts';
import { sprintf } from '../fmt/printf.ts';
import { isTrue, typeOf } from '../reflect.ts';
import { index, lengthOf } from './collections.ts';
import { equals, isLess } from './compare.ts';
import { escapeHtml, escapeJs, escapeUrlQuery } from './escape.ts';

function comparison(call: (a: Value, b: Value) => boolean): GoFunction {
  return { params: ['any', 'any'], call };
}

function variadic(required: 0 | 1, call: (...args: Value[]) => Value): GoFunction {
  return { params: required ? ['any'] : [], rest: 'any', call };
}

function equalsAny(first: Value, ...others: Value[]): boolean {
  if (others.length === 0) throw new Error('missing argument for comparison');
  return others.some((other) => equals(first, other));
}

/** No value in a chart is a function. */
function call(callee: Value): never {
  throw new Error(callee === null ? 'call of nil' : `non-function of type ${typeOf(callee)}`);
}

/** The functions of text/template itself, but for `slice`, which Sprig replaces. */
export function findBuiltin(name: string): GoFunction | undefined {
  switch (name) {
    case 'and':
    case 'or':
      return variadic(
        1,
        (...args) => args.find((arg, at) => at === args.length - 1 || isTrue(arg) === (name === 'or')) ?? null,
      );
    case 'not':
      return { params: ['any'], call: (value: Value) => !isTrue(value) };
    case 'eq':
      return variadic(1, equalsAny);
    case 'ne':
      return comparison((a, b) => !equals(a, b));
    case 'lt':
      return comparison(isLess);
    case 'le':
      return comparison((a, b) => isLess(a, b) || equals(a, b));
    case 'gt':
      return comparison((a, b) => !isLess(a, b) && !equals(a, b));
    case 'ge':
      return comparison((a, b) => !isLess(a, b));
    case 'len':
      return { params: ['any'], call: (value: Value) => new GoInt(lengthOf(value)) };
    case 'index':
      return variadic(1, index);
    case 'call':
      return variadic(1, call);
    case 'print':
      return variadic(0, (...args) => sprint(args));
    case 'println':
      return variadic(0, (...args) => sprintln(args));
    case 'printf':
      return { params: ['string'], rest: 'any', call: (format: string, ...args: Value[]) => sprintf(format, args) };
    case 'html':
      return variadic(0, escapeHtml);
    case 'js':
      return variadic(0, escapeJs);
    case 'urlquery':
      return variadic(0, escapeUrlQuery);
    default:
      return undefined;
  }
}
