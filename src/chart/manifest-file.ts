import { amended, DavitError, isDavitError } from '../base/errors.ts';
import { digString, isJsonObject, type Json, type JsonObject } from '../base/json.ts';
import { groupOf } from '../base/object.ts';
import { documentOf, objectsIn } from '../resource/documents.ts';
import type { SourceDocument } from '../resource/resource.ts';
import { readJsonDocuments } from '../yaml/read.ts';
import { splitManifests } from '../yaml/split.ts';

/** One object of a file, and where it stands there. */
export interface FileDocument extends SourceDocument {
  object: JsonObject;
  /** Which of the file's documents holds it, from 1. */
  number: number;
  line: number;
}

/** What may stand before the first `---` without being a document. */
const PREAMBLE = /^(?:[#%].*|[ \t]*)$/;

function checked(value: Json, file: string): JsonObject {
  const refuse = (message: string, hint: string): DavitError =>
    new DavitError('manifest', message, { at: { file }, hint });
  const missing = ['apiVersion', 'kind'].find((field) => !digString(value, field));
  if (!isJsonObject(value) || missing) {
    throw refuse(
      `this is not a Kubernetes object: it has no ${missing}`,
      'every document needs apiVersion, kind and metadata.name; for a chart, give the folder that holds Chart.yaml, and values with -f',
    );
  }
  if (groupOf(String(value.apiVersion)) === 'kustomize.config.k8s.io')
    throw refuse('a kustomization is not a manifest', 'build it first: kubectl kustomize FOLDER | davit deploy NAME -');
  if (!digString(value, 'metadata', 'name') && !digString(value, 'metadata', 'generateName'))
    throw refuse(`the ${value.kind} has no metadata.name that is a string`, 'give it a name');
  return value;
}

function readDocument(text: string, file: string): (SourceDocument & { object: JsonObject })[] {
  const values = readJsonDocuments(`${text}\n`, file).filter((value) => value !== null);
  const objects = values.flat().flatMap((value): Json[] => (isJsonObject(value) ? objectsIn(value) : [value]));
  // JSON is written anew, as what is printed and stored is one stream of YAML.
  const keepsText = values.length === 1 && objects[0] === values[0] && !text.startsWith('{');
  return objects
    .map((value) => checked(value, file))
    .map((object) => ({ source: file, text: keepsText ? text : documentOf(file, object).text, object }));
}

/** The error of a document's own text, placed in the file that holds it. */
export function inDocument(
  error: DavitError,
  { source, number, line }: Omit<FileDocument, 'text' | 'object'>,
): DavitError {
  return amended(error, {
    at: { ...error.at, file: source, line: line + (error.at?.line ?? 1) - 1 },
    details: [...error.details, `in document ${number} of ${source}`],
  });
}

/** The objects in YAML or JSON, a document for each, with Lists flattened. Anything else in it is an error. */
export function readManifestFile(file: string, content: string): FileDocument[] {
  const parts = splitManifests(content.replace(/\r\n?/g, '\n'));
  if (parts[0]?.text.split('\n').every((line) => PREAMBLE.test(line))) parts.shift();
  return parts.flatMap(({ text, line }, index) => {
    const place = { source: file, number: index + 1, line };
    try {
      return readDocument(text.replace(/\n$/, ''), file).map((document) => ({ ...document, ...place }));
    } catch (error) {
      throw isDavitError(error) ? inDocument(error, place) : error;
    }
  });
}
