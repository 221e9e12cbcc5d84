import { bytesToString, sortedKeys } from '../../base/go-string.ts';
import { GoBytes, GoInt, GoObject, type Value, type ValueList, type ValueMap } from '../../base/value.ts';
import { checkDepth, checkStringLength } from '../limits.ts';
import { typeOf } from '../reflect.ts';
import { formatFloat } from './float.ts';
import { type Directive, formatInteger, formatNumber, formatString, pad } from './scalars.ts';

/** Go's `%v`. */
export function formatValue(value: Value): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return formatFloat(value);
  if (typeof value !== 'object') return String(value);
  return value instanceof GoInt ? String(value.value) : formatOperand(value, { verb: 'v' });
}

/** Go's `fmt.Sprint`: a space goes between operands when neither is a string. */
export function sprint(values: readonly Value[]): string {
  let text = '';
  values.forEach((value, at) => {
    if (at > 0 && typeof value !== 'string' && typeof values[at - 1] !== 'string') text += ' ';
    text += formatValue(value);
    checkStringLength(text.length);
  });
  return text;
}

export function sprintln(values: readonly Value[]): string {
  return `${joinChecked(values, ' ', formatValue)}\n`;
}

/** One operand of `printf`. */
export function formatOperand(value: Value, directive: Directive): string {
  const { verb } = directive;
  if (value === null) return verb === 'v' || verb === 'T' ? pad('<nil>', directive) : `%!${verb}(<nil>)`;
  if (verb === 'T') return formatString(typeOf(value), { ...directive, verb: 's' }) as string;
  return verb === 'p' || verb === 'w' ? wrongVerb(value, directive) : format(value, directive, 0);
}

function format(value: Value, directive: Directive, depth: number): string {
  if (value === null) return directive.goSyntax ? 'interface {}(nil)' : '<nil>';
  if (value instanceof Map || Array.isArray(value)) return formatCollection(value, directive, depth);
  if (value instanceof GoObject) return formatObject(value, directive, depth);
  return formatScalar(value, directive) ?? wrongVerb(value, directive);
}

function formatScalar(value: string | number | boolean | bigint | GoInt, directive: Directive): string | undefined {
  switch (typeof value) {
    case 'string':
      return formatString(value, directive);
    case 'number':
      return formatNumber(value, directive);
    case 'boolean':
      return directive.verb === 'v' || directive.verb === 't' ? pad(String(value), directive) : undefined;
    case 'bigint':
      return formatInteger(value, directive);
  }
  const inHex = directive.goSyntax && value.goType.startsWith('uint');
  return formatInteger(value.value, inHex ? { ...directive, verb: 'x', sharp: true } : directive);
}

function formatObject(object: GoObject, directive: Directive, depth: number): string {
  const isBytes = object instanceof GoBytes;
  if (isBytes && 'sqxX'.includes(directive.verb)) return format(bytesToString(object.bytes), directive, depth);
  if (!isBytes && 'vsqxX'.includes(directive.verb)) return format(object.toText(), directive, depth);
  return object.underlying ? format(object.underlying(), directive, depth) : wrongVerb(object, directive);
}

function formatCollection(value: ValueList | ValueMap, directive: Directive, depth: number): string {
  checkDepth(depth);
  const { goSyntax } = directive;
  const separator = goSyntax ? ', ' : ' ';
  const part = (member: Value): string => format(member, directive, depth + 1);
  const members = Array.isArray(value)
    ? joinChecked(value, separator, part)
    : joinChecked(sortedKeys(value), separator, (key) => `${part(key)}:${part(value.get(key) as Value)}`);
  if (goSyntax) return typeOf(value) + (value.isNil ? '(nil)' : `{${members}}`);
  return Array.isArray(value) ? `[${members}]` : `map[${members}]`;
}

function joinChecked<T>(items: readonly T[], separator: string, show: (item: T) => string): string {
  let length = 0;
  return items
    .map((item) => {
      const text = show(item);
      length += text.length + separator.length;
      checkStringLength(length);
      return text;
    })
    .join(separator);
}

function wrongVerb(value: Value, directive: Directive): string {
  return `%!${directive.verb}(${typeOf(value)}=${format(value, { ...directive, verb: 'v' }, 0)})`;
}
