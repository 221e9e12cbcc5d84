import { bytesToString } from '../../base/go-string.ts';
import { decodeText, readUserFile } from '../../base/text.ts';
import type { ValueMap } from '../../base/value.ts';
import { valueFromJson } from '../../base/value-json.ts';
import { download, fileTooLarge, isWebAddress, shownAddress } from '../download.ts';
import { MAX_VALUES_BYTES } from '../limits.ts';
import type { ValuesInput } from '../types.ts';
import { mergeValues } from './merge.ts';
import { parseValues } from './parse.ts';
import { ValueSetter } from './set.ts';

export interface SuppliedValues {
  values: ValueMap;
  /** The values that came from encrypted files, so that output can hide them. */
  secrets: string[];
}

/** Merges the user's values in Helm's order: files as given, then flags by kind, wherever they stood. */
export async function readValues(input: ValuesInput): Promise<SuppliedValues> {
  let values: ValueMap = new Map();
  const secrets: string[] = [];
  for (const source of input.values ?? []) {
    const layer = typeof source === 'string' ? await readValuesFile(source) : valueFromJson(source, 'float64');
    values = mergeValues(values, layer as ValueMap);
  }

  const setter = new ValueSetter(values, (path) => bytesToString(readBounded(path)));
  for (const text of input.setJson ?? []) setter.apply('--set-json', text);
  for (const text of input.set ?? []) setter.apply('--set', text);
  for (const text of input.setString ?? []) setter.apply('--set-string', text);
  for (const text of input.setFile ?? []) setter.apply('--set-file', text);
  for (const text of input.setLiteral ?? []) setter.apply('--set-literal', text);
  return { values: setter.values, secrets };
}

async function readValuesFile(source: string): Promise<ValueMap> {
  const isRemote = isWebAddress(source);
  const file = isRemote ? shownAddress(source) : source === '-' ? 'standard input' : source;
  return parseValues(decodeText(isRemote ? await download(source) : readBounded(source), file), file);
}

function readBounded(path: string): Buffer {
  const bytes = readUserFile(path);
  if (bytes.length > MAX_VALUES_BYTES) throw fileTooLarge(path);
  return bytes;
}
