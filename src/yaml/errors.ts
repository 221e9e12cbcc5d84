import { DavitError, messageOf, type Position } from '../base/errors.ts';
import { MAX_DEPTH } from './limits.ts';

export interface Source {
  text: string;
  file: string;
}

/** A kind of mistake. Only `helm` may quote the document, which can be a Secret. */
export interface Problem {
  message: string;
  hint: string;
  /** What Helm says; `line {n}: ` stands for the line counted from 1, and `line {n-1}: ` from 0. */
  helm: string;
}

const helmWordings = new WeakMap<object, string>();

export function positionAt({ text, file }: Source, offset: number): Required<Position> {
  const lines = text.slice(0, offset).split('\n');
  return { file, line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}

export function yamlError(source: Source, offset: number, { message, hint, helm }: Problem): DavitError {
  const at = positionAt(source, offset);
  const error = new DavitError('yaml', `invalid YAML: ${message}`, { at, hint });
  // go-yaml names no line if it is the first, and puts the end of the text on a line of its own.
  const line = at.line + Number(offset > source.text.length && at.column > 1);
  const numbered = (_: string, fromZero?: string): string => (line > 1 ? `line ${fromZero ? line - 1 : line}: ` : '');
  helmWordings.set(error, helm.replace(/line \{n(-1)?\}: /, numbered));
  return error;
}

export function tooDeep(at?: Position): DavitError {
  return new DavitError('limit', `the data is nested more than ${MAX_DEPTH} levels deep`, {
    at,
    hint: 'flatten it, or look for a value that contains itself',
  });
}

/** A reading error as Helm words it, for the `Error` key of `fromYaml`. It may quote the document. */
export function helmWording(error: unknown): string {
  return `error converting YAML to JSON: ${helmWordings.get(error as object) ?? messageOf(error)}`;
}
