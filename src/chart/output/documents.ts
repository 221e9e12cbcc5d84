import { Budget, checkBudget } from '../../base/budget.ts';
import { amended, DavitError, isDavitError } from '../../base/errors.ts';
import { compareStrings } from '../../base/go-string.ts';
import { isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import type { Trace } from '../../template/template-set.ts';
import { locate } from '../../yaml/locate.ts';
import { splitManifests } from '../../yaml/split.ts';
import { withLazySchemas } from '../crd-outline.ts';
import { MAX_DOCUMENTS } from '../limits.ts';
import { parseDocument } from '../manifest.ts';
import type { RenderedDocument } from '../types.ts';

/** Tells which template wrote a line of a file's output. */
export type Tracer = (source: string) => Trace;

/** Splits and parses the output of templates, in the order of their paths. */
export function readDocuments(
  files: ReadonlyMap<string, string>,
  trace?: Tracer,
  lazySchemas = false,
): RenderedDocument[] {
  const documents: RenderedDocument[] = [];
  // Parsed, a text may take a hundred times its size.
  new Budget().spendOn(() => {
    for (const source of [...files.keys()].sort(compareStrings)) {
      const output = files.get(source) ?? '';
      const parts = splitManifests(output);
      if (documents.length + parts.length > MAX_DOCUMENTS) throw tooManyDocuments(source);
      for (const { text: whole, line } of parts) {
        checkBudget();
        // A document that ends in a `|+` scalar comes with its last line break, which joining adds again.
        const text = whole.endsWith('\n') && !output.endsWith(whole) ? whole.slice(0, -1) : whole;
        const read = (): JsonObject | undefined => readObject(source, text, line, trace);
        documents.push({ source, text, object: lazySchemas ? withLazySchemas(text, read) : read() });
      }
    }
  });
  return documents;
}

function readObject(source: string, text: string, line: number, trace: Tracer | undefined): JsonObject | undefined {
  try {
    const object = parseDocument(source, text);
    if (object) checkHead(object, source, text);
    return object;
  } catch (error) {
    if (!isDavitError(error)) throw error;
    throw traceError(error, source, line - 1 + (error.at?.line ?? 1), trace);
  }
}

function tooManyDocuments(source: string): DavitError {
  return new DavitError('limit', `the output has more than ${MAX_DOCUMENTS} documents`, {
    at: source ? { file: source } : undefined,
    hint: 'look for a range with a count that is far too large',
  });
}

/** Helm reads these fields of every document to sort it, and fails if it cannot. */
function checkHead(object: JsonObject, source: string, text: string): void {
  function check(value: Json | undefined, expected: 'a string' | 'a map', ...path: string[]): void {
    if (value === undefined || value === null) return;
    if (expected === 'a map' ? isJsonObject(value) : typeof value !== 'object') return;
    throw new DavitError('manifest', `${path.join('.')} must be ${expected}`, {
      at: locate(text, path, source),
      hint: expected === 'a map' ? 'check the indentation below it' : 'pass the value through quote or toJson',
    });
  }
  check(object.apiVersion, 'a string', 'apiVersion');
  check(object.kind, 'a string', 'kind');
  check(object.metadata, 'a map', 'metadata');
  const { name, annotations } = (object.metadata ?? {}) as JsonObject;
  check(name, 'a string', 'metadata', 'name');
  check(annotations, 'a map', 'metadata', 'annotations');
  for (const [key, value] of Object.entries(annotations ?? {}))
    check(value, 'a string', 'metadata', 'annotations', key);
}

/** The error at the template's line. It never quotes the output, in which any line may be a secret. */
function traceError(error: DavitError, source: string, line: number, trace: Tracer | undefined): DavitError {
  const traced = trace?.(source);
  // A parser that meets the end too early names a line past the last.
  const origin = traced?.originOf(Math.min(line, traced.text.trimEnd().split('\n').length));
  const where = trace ? `what ${source} renders; davit render --debug prints it` : "the post-renderer's output";
  return amended(error, {
    at: origin?.at,
    details: [...(origin?.details ?? []), `in line ${line} of ${where}`],
  });
}
