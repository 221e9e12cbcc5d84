import { execFile } from 'node:child_process';
import { isDeepStrictEqual } from 'node:util';
import { DavitError } from '../../base/errors.ts';
import { compareStrings } from '../../base/go-string.ts';
import { digString, type JsonObject } from '../../base/json.ts';
import { decodeText } from '../../base/text.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';
import { formatMib, MAX_POST_RENDERER_BYTES } from '../limits.ts';
import { parseDocument } from '../manifest.ts';
import type { RenderedDocument, RenderingOptions } from '../types.ts';
import { readDocuments } from './documents.ts';

type Program = NonNullable<RenderingOptions['postRenderer']>;

/** Helm's way to find each document's template again, whatever the program does to comments and order. */
const SOURCE_KEY = 'postrenderer.helm.sh/postrender-filename';
const SOURCE_ENTRY = /^ +["']?postrenderer\.helm\.sh\/postrender-filename["']?:.*\n/m;

/** Passes all objects, hooks too, through a program, as one YAML stream. */
export async function postRender(
  documents: readonly RenderedDocument[],
  program: Program,
  signal: AbortSignal | undefined,
): Promise<RenderedDocument[]> {
  const input = documents.flatMap(({ source, text, object }) => (object ? [withSource(source, text, object)] : []));
  const output = decodeText(await runProgram(program, input.join('---\n'), signal), "the post-renderer's output");
  const results = readDocuments(new Map([['', output]])).flatMap(({ text, object }) =>
    object ? [{ text, object }] : [],
  );
  if (results.length === 0 && input.length > 0) {
    throw new DavitError('manifest', `the post-renderer ${program.command} printed no objects`, {
      hint: 'it must read the manifests from standard input and print them on standard output',
    });
  }
  return results
    .map(({ text, object }, index) => withoutSource(text, object, `generated-by-postrender-${index}.yaml`))
    .sort((a, b) => compareStrings(a.source, b.source));
}

function withSource(source: string, text: string, object: JsonObject): string {
  const metadata = (object.metadata ?? {}) as JsonObject;
  const annotations = { ...(metadata.annotations as JsonObject | undefined), [SOURCE_KEY]: source };
  const entry = `${SOURCE_KEY}: '${source.replaceAll("'", "''")}'\n`;
  const edited = `${text}\n`.replace(
    /^metadata: *\n(?:(?: *#.*| *)\n)*( +)(?:.*\n)(?:(?: .*|#.*|)\n)*/m,
    (found, indent) => {
      const block = found.replace(new RegExp(`^(${indent}annotations:)\\s+(?:\\{\\}|null) *$`, 'm'), '$1');
      const heading = new RegExp(`^${indent}annotations: *\\n(?=(?: *\\n)*(${indent} +)|)`, 'm');
      return heading.test(block)
        ? block.replace(heading, (line, inner = `${indent}  `) => line + inner + entry)
        : `${block}${indent}annotations:\n${indent}  ${entry}`;
    },
  );
  return textFor({ ...object, metadata: { ...metadata, annotations } }, edited);
}

function withoutSource(text: string, marked: JsonObject, fallback: string): RenderedDocument {
  const source = digString(marked, 'metadata', 'annotations', SOURCE_KEY);
  if (source === undefined) return { source: fallback, text, object: marked };
  const { annotations: all, ...rest } = marked.metadata as JsonObject;
  const { [SOURCE_KEY]: _source, ...annotations } = all as JsonObject;
  const hasOthers = Object.keys(annotations).length > 0;
  const object: JsonObject = { ...marked, metadata: hasOthers ? { ...rest, annotations } : rest };
  if (!hasOthers && Object.keys(rest).length === 0) delete object.metadata;
  const removed = hasOthers ? SOURCE_ENTRY : new RegExp(`^ +annotations: *\\n${SOURCE_ENTRY.source}`, 'm');
  const edited = textFor(object, `${text}\n`.replace(removed, ''));
  return { source: source.replace(/\s/g, ' ') || fallback, text: edited.slice(0, -1), object };
}

/** Programs such as sed rely on the text, so it is edited in place. Where that goes wrong, it is written afresh. */
function textFor(object: JsonObject, edited: string): string {
  try {
    if (isDeepStrictEqual(parseDocument('', edited.slice(0, -1)), object)) return edited;
  } catch {
    // The edit broke a layout that it does not know.
  }
  return writeJsonAsYaml(object);
}

function runProgram({ command, args = [] }: Program, input: string, signal: AbortSignal | undefined): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const options = { encoding: 'buffer', maxBuffer: MAX_POST_RENDERER_BYTES, signal } as const;
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else reject(signal?.aborted ? signal.reason : failure(command, error.code ?? error.signal, stderr.toString()));
    });
    // A program that fails early closes its input; its exit code tells more.
    child.stdin?.on('error', () => {}).end(input);
  });
}

function failure(command: string, code: string | number | undefined, stderr: string): DavitError {
  if (code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') {
    return new DavitError(
      'limit',
      `the post-renderer ${command} printed more than ${formatMib(MAX_POST_RENDERER_BYTES)}`,
    );
  }
  if (code === 'ENOENT' || code === 'EACCES') {
    return new DavitError('usage', `cannot run the post-renderer ${command} (${code})`, {
      hint: 'give the path of an executable file, such as ./kustomize.sh, or a name on PATH; plugins are not read',
    });
  }
  return new DavitError(
    'manifest',
    `the post-renderer ${command} failed (${typeof code === 'number' ? `exit code ${code}` : code})`,
    {
      details: stderr.trimEnd().split('\n').filter(Boolean).slice(-20),
    },
  );
}
