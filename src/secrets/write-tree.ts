import { formatFloat, type Scalar } from '../yaml/scalars.ts';
import { doubleQuoted, LINE_BREAK, writeString } from '../yaml/write-string.ts';
import type { Branch, Format, Item, List } from './tree.ts';

const STEP = 4;

/** In the layout that sops writes, so that a file edited by both shows only its real changes. */
export function writeTree(documents: readonly Branch[], format: Format): string {
  if (format === 'json') return documents.map((document) => `${json(document, '')}\n`).join('');
  return documents.map((document) => (isEmpty(document) ? '{}\n' : lines(document, 0))).join('---\n');
}

function isEmpty({ children }: Branch | List): boolean {
  return children.every(({ kind }) => kind === 'comment');
}

function lines({ children }: Branch | List, indent: number): string {
  const margin = ' '.repeat(indent);
  const written = children.map((child): string => {
    if (child.kind === 'comment') return `#${child.value}\n`;
    if (child.kind !== 'entry')
      return `- ${inline(child, indent + 2) ?? lines(child as Branch, indent + 2).slice(indent + 2)}`;
    const place = { version: 3, column: indent, indent, isSimpleKey: true } as const;
    const key = LINE_BREAK.test(child.key) ? doubleQuoted(child.key, place) : writeString(child.key, place);
    const inner = STEP * Math.floor(indent / STEP + 1);
    const value = inline(child.item, inner);
    return value ? `${key}: ${value}` : `${key}:\n${lines(child.item as Branch, inner)}`;
  });
  return written.map((text) => margin + text).join('');
}

/** A scalar or an empty collection, to the end of its line. */
function inline(item: Item, indent: number): string | undefined {
  if (item.kind !== 'leaf') return isEmpty(item) ? (item.kind === 'list' ? '[]\n' : '{}\n') : undefined;
  const text = scalar(item.value, indent);
  return text.endsWith('\n') ? text : `${text}\n`;
}

function scalar(value: Scalar, indent: number): string {
  if (typeof value === 'number') return formatFloat(value);
  if (typeof value !== 'string') return String(value);
  const place = { version: 3, column: indent, indent, isSimpleKey: false } as const;
  // go-yaml cannot read all of these back from a literal block.
  return /^\s|[\u2028\u2029]/.test(value) ? doubleQuoted(value, place) : writeString(value, place);
}

function json(item: Item, margin: string): string {
  if (item.kind === 'leaf') return typeof item.value === 'string' ? jsonString(item.value) : String(item.value);
  const inner = `${margin}\t`;
  const members = item.children.flatMap((child) => {
    if (child.kind === 'comment') return [];
    return `\n${inner}${child.kind === 'entry' ? `${jsonString(child.key)}: ${json(child.item, inner)}` : json(child, inner)}`;
  });
  const body = members.length > 0 ? `${members.join(',')}\n${margin}` : '';
  return item.kind === 'list' ? `[${body}]` : `{${body}}`;
}

/** Also escapes what JSON allows bare and YAML does not, as the file is read as YAML. */
function jsonString(text: string): string {
  return JSON.stringify(text).replace(
    /[\x7f-\x9f\u2028\u2029\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
