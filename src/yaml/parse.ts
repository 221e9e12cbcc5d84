import type { Schema, State } from 'js-yaml';
import { positionAt, type Source, tooDeep, yamlError } from './errors.ts';
import { MAX_DEPTH } from './limits.ts';
import type { Tree } from './nodes.ts';
import { fillEmptyItems, type LoaderState, Recorder } from './recorder.ts';
import { explainAt } from './syntax-problems.ts';

let untypedSchema: Schema | undefined;

/** The first `count` documents. As in Helm, whatever follows them is not looked at. */
export function parseTree(given: Source, count: number = Infinity): Tree {
  const source = { ...given, text: fillEmptyItems(given.text) };
  const yaml = require('js-yaml') as typeof import('js-yaml');
  untypedSchema ??= new yaml.Schema(
    (['scalar', 'sequence', 'mapping'] as const).map((kind) => new yaml.Type('', { kind, multi: true })),
  );
  const recorder = new Recorder(source);
  const options = {
    schema: untypedSchema,
    json: true,
    maxDepth: MAX_DEPTH + 2,
    listener(event: string, state: State): void {
      if (event === 'open') recorder.open(state);
      else recorder.close(state as LoaderState);
      if (recorder.documents.length === count && recorder.isAtDocumentEnd(state.position)) throw recorder;
    },
  };
  try {
    yaml.loadAll(source.text, null, options);
  } catch (error) {
    if (error instanceof yaml.YAMLException) {
      const offset = error.mark.position;
      if (error.reason.includes('maxDepth')) throw tooDeep(positionAt(source, offset));
      throw yamlError(source, offset, explainAt(error.reason, source.text, offset));
    }
    if (error !== recorder) throw error;
  }
  return { source, documents: recorder.documents };
}
