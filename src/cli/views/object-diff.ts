import { type Json, type JsonObject, type KubeObject, writeJsonAsYaml } from '../../index.ts';

const CONTEXT_LINES = 3;
/** Beyond this many edits, finding the shortest diff takes seconds, and nobody reads it line by line. */
const MOST_EDITS = 2000;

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

/** The keys that enclose a line, such as `spec.template.spec`. */
function enclosingKeys(lines: readonly string[], index: number): string {
  const depthOf = (line: string): number => line.search(/[^ -]/);
  const keys: string[] = [];
  let depth = depthOf(lines[index] ?? '');
  for (let at = index - 1; at >= 0 && depth > 0; at--) {
    const line = lines[at] ?? '';
    if (depthOf(line) < 0 || depthOf(line) >= depth) continue;
    depth = depthOf(line);
    keys.unshift(line.slice(depth).replace(/:( .*)?$/, ''));
  }
  return keys.join('.');
}

/** A unified diff of the objects' YAML. Each line begins with `+`, `-`, a space or `@`. */
export function diffLines(before: KubeObject | undefined, after: KubeObject | undefined): string[] {
  const marked = (sign: string, lines: readonly string[]): string[] => lines.map((line) => `${sign} ${line}`);
  if (!before || !after) {
    const whole = before ?? after;
    return whole ? marked(before ? '-' : '+', linesOf(withoutSchemas(whole))) : [];
  }
  const [old, current] = [linesOf(before), linesOf(after)];
  const { structuredPatch } = require('diff') as typeof import('diff');
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_EDITS };
  const patch = structuredPatch('', '', `${old.join('\n')}\n`, `${current.join('\n')}\n`, '', '', options);
  if (!patch) return [...marked('-', old), ...marked('+', current)];
  return patch.hunks.flatMap(({ oldStart, newStart, lines }) => {
    const first = lines.findIndex((line) => !line.startsWith(' '));
    const place = lines[first]?.startsWith('-')
      ? enclosingKeys(old, oldStart - 1 + first)
      : enclosingKeys(current, newStart - 1 + first);
    return [
      ...(oldStart > 1 ? [`@ ${place || '...'}`] : []),
      ...lines.map((line) => `${line.charAt(0)} ${line.slice(1)}`),
    ];
  });
}
