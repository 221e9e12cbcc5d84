import { memoize, once } from '../base/collections.ts';
import type { Position } from '../base/errors.ts';
import type { JsonPathSteps } from '../base/json.ts';
import { isMergeKey, scalarOf } from './construct.ts';
import type { Source } from './errors.ts';
import { followAlias, type YamlNode } from './nodes.ts';
import { parseTree } from './parse.ts';
import { keyText } from './scalars.ts';
import { sourceOf } from './source.ts';

type Locator = (path: JsonPathSteps) => Required<Position>;
type Child = [step: string | undefined, { offset: number; value: YamlNode }];

/**
 * Where a key or list item is written, in the first document of a text that was read without error. If the path ends
 * early, the place of the last part that exists.
 */
export function locate(text: string, path: JsonPathSteps, file: string = 'YAML'): Required<Position> {
  return locatorOf(text, file)(path);
}

/** As `locate`, for many paths. The text is parsed once, when the first is asked for. */
export function locatorOf(text: string, file: string): Locator {
  const tree = once(() => parseTree(sourceOf(text, file), 1));
  const children = memoize((node: YamlNode) => new Map(childrenOf(tree().source, node)));
  const lineStarts = once(() => [0, ...Array.from(tree().source.text.matchAll(/\n/g), ({ index }) => index + 1)]);
  return (path) => {
    let [node] = tree().documents;
    let offset = node?.start ?? 0;
    for (const step of path) {
      const child = node && children(node).get(String(step));
      if (!child) break;
      ({ offset, value: node } = child);
    }
    return { file, ...lineAndColumn(lineStarts(), offset) };
  };
}

/** Of several with one key, the last counts. */
function childrenOf(source: Source, parent: YamlNode): Child[] {
  const node = followAlias(parent);
  if (node.kind === 'scalar') return [];
  if (node.kind === 'list') return node.items.map((value, index) => [String(index), { offset: value.start, value }]);
  return node.entries.flatMap(([key, value]): Child[] => {
    if (isMergeKey(key)) {
      return (value.kind === 'list' ? value.items.toReversed() : [value]).flatMap((map) => childrenOf(source, map));
    }
    return key.kind === 'scalar' ? [[keyText(scalarOf(source, key)), { offset: key.start, value }]] : [];
  });
}

function lineAndColumn(lineStarts: readonly number[], offset: number): { line: number; column: number } {
  let [low, high] = [0, lineStarts.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((lineStarts[middle] as number) <= offset) low = middle;
    else high = middle;
  }
  return { line: low + 1, column: offset - (lineStarts[low] as number) + 1 };
}
