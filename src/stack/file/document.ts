import { DavitError, type ErrorDetails, type Position } from '../../base/errors.ts';
import type { Json, JsonPathSteps } from '../../base/json.ts';
import { decodeText, readUserFile } from '../../base/text.ts';
import { positionAt, type Source } from '../../yaml/errors.ts';
import { locate } from '../../yaml/locate.ts';
import type { YamlNode } from '../../yaml/nodes.ts';
import { parseTree } from '../../yaml/parse.ts';
import { readJsonDocuments } from '../../yaml/read.ts';
import { sourceOf } from '../../yaml/source.ts';
import { MAX_FILE_BYTES } from '../limits.ts';

/** A davit.yaml as it is written, which can say where each of its parts stands. */
export class StackDocument {
  readonly file: string;
  readonly data: Json;
  readonly #text: string;

  constructor(file: string, text: string) {
    this.file = file;
    this.#text = text;
    const { source, documents } = parseTree(sourceOf(text, file));
    const [data = null, ...others] = readJsonDocuments(text, file);
    const extra = documents[others.findIndex((other) => other !== null) + 1 || -1];
    if (extra) {
      throw new DavitError('stack', 'the file holds more than one YAML document', {
        at: positionAt(source, extra.start),
        hint: 'remove the --- line, and list all releases under one releases key',
      });
    }
    for (const document of documents) refuseSilentLoss(source, document);
    this.data = data;
  }

  at(path: JsonPathSteps): Position {
    return locate(this.#text, path, this.file);
  }

  mistake(path: JsonPathSteps, message: string, extra: Omit<ErrorDetails, 'at'> = {}): DavitError {
    return new DavitError('stack', message, { ...extra, at: this.at(path) });
  }
}

/** YAML as Helm reads it drops a tag such as `!env`, and all but the last of a repeated key. */
function refuseSilentLoss(source: Source, node: YamlNode): void {
  if (node.kind === 'scalar' && /^![^!]/.test(node.tag ?? '')) {
    throw new DavitError('stack', 'davit knows no such YAML tag', {
      at: positionAt(source, node.start),
      hint: 'write {$env: NAME} for an environment variable; put text that begins with ! in quotes',
    });
  }
  if (node.kind === 'list') for (const item of node.items) refuseSilentLoss(source, item);
  if (node.kind !== 'map') return;
  const seen = new Set<string>();
  for (const [key, value] of node.entries) {
    if (key.kind === 'scalar' && key.text !== '<<') {
      if (seen.has(key.text)) {
        throw new DavitError('stack', `the key ${key.text} is given twice`, {
          at: positionAt(source, key.start),
          hint: 'join the two; if a new release begins here, put a - before it',
        });
      }
      seen.add(key.text);
    }
    refuseSilentLoss(source, value);
  }
}

export function readBoundedText(file: string): string {
  const bytes = readUserFile(file);
  if (bytes.length <= MAX_FILE_BYTES) return decodeText(bytes, file);
  throw new DavitError('limit', `the file is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB`, {
    at: { file },
    hint: 'move inline values to values files',
  });
}
