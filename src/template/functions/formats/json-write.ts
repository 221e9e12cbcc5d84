import { sortedKeys } from '../../../base/go-string.ts';
import { GoInt, GoObject, type Value, type ValueList, type ValueMap } from '../../../base/value.ts';
import { formatFloat } from '../../fmt/index.ts';
import { checkDepth, checkStringLength } from '../../limits.ts';
import { replaceEach } from '../limits.ts';

export interface JsonStyle {
  /** Empty for one line. */
  indent: string;
  escapeHtml: boolean;
}

/** As Go's encoding/json. */
export function writeJson(root: Value, { indent, escapeHtml }: JsonStyle): string {
  const special = escapeHtml ? /[<>&\u2028\u2029]/g : /[\u2028\u2029]/g;
  let output = '';

  function writeString(text: string): void {
    const quoted = text.isWellFormed() ? JSON.stringify(text) : quoteWithRawBytes(text);
    checkStringLength(output.length + quoted.length);
    output += replaceEach(
      quoted,
      special,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
  }

  function write(given: Value, depth: number): void {
    const value = given instanceof GoObject ? given.toData() : given;
    if (typeof value === 'string') writeString(value);
    else if (typeof value === 'number') output += formatNumber(value);
    else if (value instanceof GoInt) output += value.value;
    else if (typeof value !== 'object' || value === null) output += value;
    else if (value instanceof GoObject) write(value, depth);
    else if (value.isNil) output += 'null';
    else writeCollection(value, given instanceof GoObject, depth);
  }

  function writeCollection(value: ValueList | ValueMap, isStruct: boolean, depth: number): void {
    checkDepth(depth);
    const isList = Array.isArray(value);
    const entries = isList ? value : isStruct ? [...value.keys()] : sortedKeys(value);
    const lineStart = indent && `\n${indent.repeat(depth)}`;
    output += isList ? '[' : '{';
    entries.forEach((entry, at) => {
      output += (at > 0 ? ',' : '') + lineStart + indent;
      if (!isList) {
        writeString(entry as string);
        output += indent ? ': ' : ':';
      }
      write(isList ? entry : (value.get(entry as string) as Value), depth + 1);
      checkStringLength(output.length);
    });
    output += (entries.length > 0 ? lineStart : '') + (isList ? ']' : '}');
  }

  write(root, 0);
  return output;
}

function quoteWithRawBytes(text: string): string {
  return replaceEach(JSON.stringify(text), /\\(?:\\|ud[c-f]..)/g, (sequence) =>
    sequence === '\\\\' ? sequence : '\\ufffd',
  );
}

function formatNumber(value: number): string {
  if (!Number.isFinite(value)) throw new Error(`json: unsupported value: ${formatFloat(value)}`);
  return Object.is(value, -0) ? '-0' : String(value);
}
