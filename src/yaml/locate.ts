import type { Position } from '../base/errors.ts';
import { isMergeKey, scalarOf } from './construct.ts';
import { positionAt, type Source } from './errors.ts';
import { followAlias, type YamlNode } from './nodes.ts';
import { parseTree } from './parse.ts';
import { keyText } from './scalars.ts';
import { sourceOf } from './source.ts';

/**
 * Where a key or list item is written, in the first document of a text that was read without error. If the path ends
 * early, the place of the last part that exists.
 */
export function locate(text: string, path: readonly (string | number)[], file: string = 'YAML'): Required<Position> {
  const { source, documents } = parseTree(sourceOf(text, file), 1);
  let node = documents[0];
  let offset = node?.start ?? 0;
  for (const step of path) {
    const child = node && childOf(source, node, step);
    if (!child) break;
    offset = child[0].start;
    node = child[1];
  }
  return positionAt(source, offset);
}

function childOf(
  source: Source,
  parent: YamlNode,
  step: string | number,
): [name: YamlNode, value: YamlNode] | undefined {
  const node = followAlias(parent);
  if (node.kind === 'scalar') return undefined;
  if (node.kind === 'list') {
    const item = node.items[Number(step)];
    return item && [item, item];
  }
  for (const [key, value] of node.entries.toReversed()) {
    if (isMergeKey(key)) {
      for (const merged of value.kind === 'list' ? value.items : [value]) {
        const child = childOf(source, merged, step);
        if (child) return child;
      }
    } else if (key.kind === 'scalar' && keyText(scalarOf(source, key)) === String(step)) {
      return [key, value];
    }
  }
  return undefined;
}
