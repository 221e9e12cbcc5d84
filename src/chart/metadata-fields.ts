import { DavitError } from '../base/errors.ts';
import { isJsonObject, type Json, type JsonObject, setKey } from '../base/json.ts';
import { locate } from '../yaml/locate.ts';
import { readJson } from '../yaml/read.ts';

export type FieldPath = readonly (string | number)[];

/** Converts one field as Helm does, or throws. */
type Field = (value: Json, path: FieldPath, source: MetadataSource) => Json;

export interface MetadataSource {
  text: string;
  file: string;
}

export function metadataError(source: MetadataSource, path: FieldPath, problem: string, hint?: string): DavitError {
  const name = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  return new DavitError('chart', `${name.slice(1) || 'the file'} ${problem}`, {
    at: locate(source.text, path, source.file),
    hint,
  });
}

/** Helm takes any scalar for a string, so that `appVersion: 1.10` is "1.1". */
const text: Field = (value, path, source) => {
  if (typeof value === 'object' && value !== null) throw metadataError(source, path, 'must be a string');
  return typeof value === 'number' && !Number.isSafeInteger(value) ? formatFloat32(value) : String(value ?? '');
};

/** Text in which every kind of space is a plain one, and nothing is unprintable. */
const line: Field = (value, path, source) => {
  const raw = (text(value, path, source) as string).replaceAll('\n', ' ');
  // Unicode classes are slow to compile.
  return /[^ -~]/.test(raw) ? raw.replace(/\p{White_Space}/gu, ' ').replace(/\p{C}/gu, '') : raw;
};

const flag: Field = (value, path, source) => {
  if (typeof value !== 'boolean') throw metadataError(source, path, 'must be true or false');
  return value;
};

const anything: Field = (value) => value;

function listOf(item: Field): Field {
  return (value, path, source) => {
    if (!Array.isArray(value)) throw metadataError(source, path, 'must be a list');
    return value.map((member, index) => item(member, [...path, index], source));
  };
}

const textMap: Field = (value, path, source) => {
  const result: JsonObject = {};
  for (const [key, member] of entriesOf(value, path, source)) setKey(result, key, text(member, [...path, key], source));
  return result;
};

/** As in Go, a key matches in any case, and unknown keys are ignored. Empty fields are left out. */
function struct(fields: Readonly<Record<string, Field>>): Field {
  return (value, path, source) => {
    const given = new Map(entriesOf(value, path, source).map((entry) => [entry[0].toLowerCase(), entry]));
    const result: JsonObject = {};
    for (const [name, field] of Object.entries(fields)) {
      const [key = name, member = null] = given.get(name.toLowerCase()) ?? [];
      if (member === null) continue;
      const converted = field(member, [...path, key], source);
      if (converted) result[name] = converted;
    }
    return result;
  };
}

function entriesOf(value: Json, path: FieldPath, source: MetadataSource): [string, Json][] {
  if (!isJsonObject(value)) throw metadataError(source, path, 'must be a map of keys and values');
  return Object.entries(value) as [string, Json][];
}

/** Go's shortest `%g` of a float32. */
function formatFloat32(value: number): string {
  const single = Math.fround(value);
  if (!Number.isFinite(single)) return Number.isNaN(single) ? 'NaN' : `${single > 0 ? '+' : '-'}Inf`;
  let digits = 0;
  while (Math.fround(Number(single.toExponential(digits))) !== single) digits++;
  const scientific = single.toExponential(digits);
  const exponent = Number(scientific.split('e')[1]);
  return exponent < -4 || exponent >= 6 ? scientific.replace(/(?<=e[+-])\d$/, '0$&') : String(Number(scientific));
}

/** The known fields of a Chart.yaml or requirements.yaml, each of the right type. Any may be absent. */
export function readMetadataFields(source: MetadataSource): JsonObject {
  const maintainer = struct({ name: line, email: line, url: line });
  const dependency = struct({
    name: line,
    version: line,
    repository: line,
    condition: line,
    tags: listOf(line),
    enabled: flag,
    'import-values': listOf(anything),
    alias: text,
  });
  const metadata = struct({
    name: line,
    home: line,
    sources: listOf(line),
    version: text,
    description: line,
    keywords: listOf(line),
    maintainers: listOf(maintainer),
    icon: line,
    apiVersion: text,
    condition: line,
    tags: line,
    appVersion: line,
    deprecated: flag,
    annotations: textMap,
    kubeVersion: line,
    dependencies: listOf(dependency),
    type: text,
  });
  return metadata(readJson(source.text, source.file) ?? {}, [], source) as JsonObject;
}
