import { type Json, type JsonObject, type KubeObject, writeJsonAsYaml } from '../../index.ts';
import { editsBetween } from './line-diff.ts';

const CONTEXT_LINES = 3;

function linesOf(value: Json): string[] {
  return writeJsonAsYaml(value).split('\n').slice(0, -1);
}

/** A CRD that comes or goes whole is thousands of lines of schema, with nothing in them to review. */
function withoutSchemas(object: KubeObject): Json {
  const spec = object.spec as JsonObject | undefined;
  if (object.kind !== 'CustomResourceDefinition' || !Array.isArray(spec?.versions)) return object;
  const versions = spec.versions.map((version) => ({ ...(version as JsonObject), schema: '(not shown)' }));
  return { ...object, spec: { ...spec, versions } };
}

/** Follows the keys that enclose a line of YAML, such as `spec.template.spec`. */
class Outline {
  readonly #open: { depth: number; key: string }[] = [];

  /** Gives the keys around the line. */
  enter(line: string): () => string {
    const depth = line.search(/[^ -]/);
    while (depth >= 0 && (this.#open.at(-1)?.depth ?? -1) >= depth) this.#open.pop();
    const count = this.#open.length;
    if (depth >= 0) this.#open.push({ depth, key: line.slice(depth).replace(/:( .*)?$/, '') });
    return () =>
      this.#open
        .slice(0, count)
        .map(({ key }) => key)
        .join('.');
  }
}

/** A unified diff of the objects' YAML. Each line begins with `+`, `-`, a space or `@`. */
export function diffLines(before: KubeObject | undefined, after: KubeObject | undefined): string[] {
  const linesOfSide = (object: KubeObject | undefined): string[] =>
    object ? linesOf(before && after ? object : withoutSchemas(object)) : [];
  const edits = editsBetween(linesOfSide(before), linesOfSide(after));
  const outline = new Outline();
  const lines: string[] = [];
  let shownUntil = 0;
  let lastChange = Number.NEGATIVE_INFINITY;
  edits.forEach(([sign, line], index) => {
    const place = outline.enter(line);
    if (sign !== ' ') lastChange = index;
    if (index - lastChange > CONTEXT_LINES) return;
    const start = Math.max(shownUntil, index - CONTEXT_LINES);
    if (start > shownUntil) lines.push(`@ ${place() || '...'}`);
    for (const edit of edits.slice(start, index + 1)) lines.push(edit.join(' '));
    shownUntil = index + 1;
  });
  return lines;
}
