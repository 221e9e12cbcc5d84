import { dig, isJsonObject, type Json, type JsonPathSteps } from '../base/json.ts';
import type { KubeError } from '../kube/types.ts';

/** `[2]`, or `[name="app"]` with one or more keys. */
function selectedItems(list: readonly Json[], selector: string): number[] {
  if (/^\d+$/.test(selector)) return [Number(selector)];
  const keys = [...selector.matchAll(/(\w+)=("(?:[^"\\]|\\.)*"|[^,]+)/g)];
  // A key that the item leaves out has its default.
  const matches = (item: Json): boolean =>
    keys.every(([, key = '', value]) => dig(item, key) === undefined || JSON.stringify(dig(item, key)) === value);
  return list.flatMap((item, index) => (matches(item) ? [index] : []));
}

/** Follows a path as the server prints it. Keys may hold dots, so only the object can tell where each ends. */
export function locateField(value: Json | undefined, text: string): JsonPathSteps | undefined {
  if (text === '') return value === undefined ? undefined : [];
  const [bracket = '', selector = ''] = /^\[((?:"(?:[^"\\]|\\.)*"|[^\]"])*)\]/.exec(text) ?? [];
  let steps: [string | number, string][] = [];
  if (Array.isArray(value) && bracket) steps = selectedItems(value, selector).map((index) => [index, bracket]);
  if (isJsonObject(value)) steps = Object.keys(value).map((key) => [key, `.${key}`]);
  for (const [step, spelling] of steps) {
    const rest = text.startsWith(spelling) ? locateField(dig(value, step), text.slice(spelling.length)) : undefined;
    if (rest) return [step, ...rest];
  }
  return undefined;
}

/** The fields that the refusal calls unknown, as the server prints them. */
export function unknownFieldsIn({ message }: KubeError): string[] {
  const ofApply = [...message.matchAll(/(?:^|: |\n\s*)(\.\S.*?): field not declared in schema/g)].map(
    ([, path = '']) => path,
  );
  const ofCreate = [...message.matchAll(/unknown field \\?"(.+?)\\?"/g)].map(([, path]) => `.${path}`);
  return [...ofApply, ...ofCreate];
}
