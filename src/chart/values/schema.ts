import { createContext, runInContext } from 'node:vm';
import { dereference, type OutputUnit, type Schema, validate } from '@cfworker/json-schema';
import { once } from '../../base/collections.ts';
import { DavitError, isDavitError, messageOf } from '../../base/errors.ts';
import { isJsonObject, type Json, stringifyJson } from '../../base/json.ts';
import { decodeText } from '../../base/text.ts';
import type { ValueMap } from '../../base/value.ts';
import { valueToJson } from '../../base/value-json.ts';
import { download, isWebAddress, shownAddress } from '../download.ts';
import { MAX_REMOTE_SCHEMAS, MAX_SCHEMA_MS } from '../limits.ts';
import { type PlacedChart, sectionOf } from '../tree.ts';
import { adaptSchema, draftOf } from './schema-dialect.ts';
import { describeViolations } from './schema-errors.ts';
import { useHelmFormats } from './schema-formats.ts';

const MAX_SHOWN = 20;
const BASE_ADDRESS = 'file:///values.schema.json';
/** References that Helm resolves without the network, and that no chart's values fail in practice. */
const NOT_FETCHED = /^(?:urn:|https?:\/\/json-schema\.org\/)/;

const watchedContext = once(createContext);

type SchemaIndex = Record<string, Schema | boolean>;

/** Checks each chart's part of the coalesced values against its values.schema.json. */
export async function checkSchemas(charts: readonly PlacedChart[], values: ValueMap): Promise<void> {
  useHelmFormats();
  const details: string[] = [];
  const files: string[] = [];
  for (const { chart, path, keys } of charts) {
    if (!chart.schema) continue;
    const file = `${path}/values.schema.json`;
    // By way of text, as the validator takes no bigint.
    const instance: Json = JSON.parse(stringifyJson(valueToJson(sectionOf(values, keys))));
    const { schema } = chart;
    const violations = await findViolations(schema, instance, file).catch((cause: unknown) => {
      // Where the encoding is why it is no JSON, this says so.
      if (cause instanceof SyntaxError) decodeText(schema, file);
      throw isDavitError(cause) ? cause : unusable(file, cause);
    });
    if (violations.length > 0) files.push(file);
    for (const line of describeViolations(violations, keys)) details.push(line);
  }
  if (files.length === 0) return;
  if (details.length > MAX_SHOWN) details.splice(MAX_SHOWN, Infinity, `and ${details.length - MAX_SHOWN} more`);
  throw new DavitError('values', `the values do not match ${files.join(' and ')}`, {
    details,
    hint: 'correct them, or pass --skip-schema-validation',
  });
}

async function findViolations(data: Buffer, instance: Json, file: string): Promise<OutputUnit[]> {
  const index: SchemaIndex = Object.create(null);
  // As in Go, a byte that is not UTF-8, such as one in a description, is replaced.
  const text = data.toString();
  const schema = parseSchema(text, instance);
  const draft = draftOf(schema as Json);
  const hasReferences = /"\$(?:ref|dynamicRef|recursiveRef)"/.test(text);
  // Indexing costs more than validating, and only references need it.
  if (hasReferences) dereference(schema, index, new URL(BASE_ADDRESS));
  const options = { draft, shortCircuit: false, formatAssertions: true };

  const fetched = new Set<string>();
  for (;;) {
    const missing = new Set<string>();
    const check = (): OutputUnit[] => validate(instance, schema, options, notingMisses(index, missing)).errors;
    const errors = hasReferences || /"(?:pattern|uniqueItems)/.test(text) ? withinTimeLimit(file, check) : check();
    if (missing.size === 0) return errors;
    const addresses = new Set([...missing].map((reference) => addressOf(reference, fetched)));
    for (const address of addresses) fetched.add(address);
    if (fetched.size > MAX_REMOTE_SCHEMAS)
      throw new Error(`it refers to more than ${MAX_REMOTE_SCHEMAS} other schemas`);
    await Promise.all(
      [...addresses].map(async (address) => {
        const remote = parseSchema(decodeText(await download(address), shownAddress(address)), instance);
        dereference(remote, index, new URL(address));
      }),
    );
  }
}

function parseSchema(text: string, instance: Json): Schema | boolean {
  const schema: Json = JSON.parse(text);
  if (typeof schema !== 'boolean' && !isJsonObject(schema)) throw new Error('it is not a JSON object');
  adaptSchema(schema, text, instance);
  return schema as Schema | boolean;
}

/** An index in which an unknown reference allows anything for now, and is noted. */
function notingMisses(index: SchemaIndex, missing: Set<string>): SchemaIndex {
  return new Proxy(index, {
    get(target: SchemaIndex, key: string | symbol): unknown {
      if (typeof key === 'symbol' || key in target) return Reflect.get(target, key);
      if (!NOT_FETCHED.test(key)) missing.add(key);
      return true;
    },
  });
}

function addressOf(reference: string, fetched: ReadonlySet<string>): string {
  const address = reference.replace(/#.*/, '');
  if (isWebAddress(address) && !fetched.has(address)) return address;
  throw new Error(`it refers to ${reference.replace(BASE_ADDRESS, '')}, which is not in it or on the web`);
}

/** Patterns and references can make a small schema take for ever, and only a watchdog stops a regular expression. */
function withinTimeLimit<T>(file: string, work: () => T): T {
  try {
    return runInContext('work()', Object.assign(watchedContext(), { work }), { timeout: MAX_SCHEMA_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new DavitError('limit', `checking the values takes longer than ${MAX_SCHEMA_MS / 1000} s`, {
      at: { file },
      hint: 'simplify its patterns and references, or pass --skip-schema-validation',
    });
  }
}

function unusable(file: string, cause: unknown): DavitError {
  const reason = cause instanceof RangeError ? 'its references go round in a circle' : messageOf(cause);
  return new DavitError('chart', `the schema cannot be used: ${reason}`, {
    at: { file },
    hint: 'mend it, or pass --skip-schema-validation',
    cause,
  });
}
