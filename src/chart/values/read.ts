import { bytesToString } from '../../base/go-string.ts';
import type { JsonObject } from '../../base/json.ts';
import { checkOptions } from '../../base/options.ts';
import { decodeText, readUserFile } from '../../base/text.ts';
import type { ValueMap } from '../../base/value.ts';
import { valueFromJson } from '../../base/value-json.ts';
import { isEncrypted } from '../../secrets/is-encrypted.ts';
import { withoutSecretsScheme } from '../../secrets/scheme.ts';
import { download, fileTooLarge, isWebAddress, shownAddress } from '../download.ts';
import { MAX_VALUES_BYTES } from '../limits.ts';
import type { ValuesInput } from '../types.ts';
import { mergeInto } from './merge.ts';
import { mergeDocuments, parseValues } from './parse.ts';
import { ValueSetter } from './set.ts';

export interface SuppliedValues {
  values: ValueMap;
  /** The values that came from encrypted files, so that output can hide them. */
  secrets: string[];
}

export function valueSources({ values }: ValuesInput): (string | JsonObject)[] {
  return [values ?? []].flat() as (string | JsonObject)[];
}

/** Merges the user's values in Helm's order: files as given, then flags by kind, wherever they stood. */
export async function readValues(input: ValuesInput): Promise<SuppliedValues> {
  checkOptions(input, [], ['setJson', 'set', 'setString', 'setFile', 'setLiteral']);
  const values: ValueMap = new Map();
  const secrets: string[] = [];
  for (const source of valueSources(input)) {
    const layer =
      typeof source === 'string'
        ? await readValuesFile(withoutSecretsScheme(source), secrets)
        : valueFromJson(source, 'float64');
    mergeInto(values, layer as ValueMap);
  }

  const setter = new ValueSetter(values, (path) => bytesToString(readBounded(path)));
  for (const text of input.setJson ?? []) setter.apply('--set-json', text);
  for (const text of input.set ?? []) setter.apply('--set', text);
  for (const text of input.setString ?? []) setter.apply('--set-string', text);
  for (const text of input.setFile ?? []) setter.apply('--set-file', text);
  for (const text of input.setLiteral ?? []) setter.apply('--set-literal', text);
  return { values, secrets };
}

/** Adds to `secrets` if the file is encrypted. */
async function readValuesFile(source: string, secrets: string[]): Promise<ValueMap> {
  const isRemote = isWebAddress(source);
  const file = isRemote ? shownAddress(source) : source === '-' ? 'standard input' : source;
  const text = decodeText(isRemote ? await download(source) : readBounded(source), file);
  const values = parseValues(text, file);
  if (!isEncrypted(values)) return values;
  const decrypted = await (await import('../../secrets/decrypt.ts')).decryptValues(text, file);
  for (const secret of decrypted.secrets) secrets.push(secret);
  return mergeDocuments(decrypted.documents, file);
}

function readBounded(path: string): Buffer {
  const bytes = readUserFile(path);
  if (bytes.length > MAX_VALUES_BYTES) throw fileTooLarge(path);
  return bytes;
}
