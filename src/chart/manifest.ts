import { DavitError } from '../base/errors.ts';
import { isJsonObject, type JsonObject } from '../base/json.ts';
import { readJson } from '../yaml/read.ts';
import { splitManifests } from '../yaml/split.ts';
import { withLazySchemas } from './crd-outline.ts';
import type { RenderedDocument } from './types.ts';

const SOURCE_LINE = /^---\n# Source: (.*)\n/m;

/** A document as it is printed and stored. */
export function piecesOf<Content>(source: string, content: Content): (string | Content)[] {
  return [`---\n# Source: ${source}\n`, content, '\n'];
}

/** The `manifest` of a release record, which is also the form in which documents are printed. */
export function joinManifests(documents: readonly Pick<RenderedDocument, 'source' | 'text'>[]): string {
  return documents.flatMap(({ source, text }) => piecesOf(source, text)).join('');
}

/**
 * The documents of a stored manifest. Each is parsed when its `object` is first read, so one that is equal to a
 * rendered document need not be. What a Helm 3 post-renderer wrote may have no sources; those are then empty.
 */
export function parseManifest(manifest: string): RenderedDocument[] {
  const parts = ['', ...manifest.split(SOURCE_LINE)];
  const documents: RenderedDocument[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const body = (parts[at + 1] ?? '').replace(/\n$/, '');
    if (at > 0 && !body.includes('\n---')) {
      documents.push(lazyDocument(parts[at] ?? '', body));
      continue;
    }
    for (const { text } of splitManifests(parts[at + 1] ?? '')) {
      documents.push(lazyDocument(/^# Source: (.*)/.exec(text)?.[1] ?? parts[at] ?? '', text));
    }
  }
  return documents;
}

/** A document that is parsed on first use. */
export function lazyDocument(source: string, text: string): RenderedDocument {
  let parsed: { object: JsonObject | undefined } | undefined;
  return {
    source,
    text,
    get object(): JsonObject | undefined {
      parsed ??= { object: withLazySchemas(text, () => parseDocument(source, text)) };
      return parsed.object;
    },
  };
}

/** The object in a document; undefined if it has only comments. Helm ends the text with a line break first. */
export function parseDocument(source: string, text: string): JsonObject | undefined {
  const parsed = readJson(`${text}\n`, source) ?? undefined;
  if (parsed === undefined || isJsonObject(parsed)) return parsed;
  throw new DavitError(
    'manifest',
    `the document is ${Array.isArray(parsed) ? 'a list' : 'plain text'}, not an object`,
    {
      at: { file: source, line: 1 },
      hint: 'a manifest needs keys such as apiVersion and kind; start the name of a file of helpers with _',
    },
  );
}
