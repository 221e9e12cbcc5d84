import type { Value, ValueMap } from '../../base/value.ts';
import { checkDepth } from '../limits.ts';
import { isTrue, typeOf } from '../reflect.ts';
import { asPlainMap } from './go-types.ts';

/**
 * Merges by mergo's rules. The target changes in place, and takes the sources' maps and lists without copying them,
 * so a later source can change an earlier one.
 */
export function mergeAll(given: ValueMap, sources: readonly ValueMap[], overwrite: boolean): ValueMap {
  const target: ValueMap = given.isNil && sources.some((source) => !source.isNil) ? new Map() : given;
  for (const source of sources) mergeInto(target, source, overwrite, 0);
  return asPlainMap(target);
}

function mergeInto(target: ValueMap, source: ValueMap, overwrite: boolean, depth: number): void {
  checkDepth(depth);
  source.forEach((incoming: Value, key: string): void => {
    if (incoming === null && !overwrite) return;
    const existing = target.get(key);
    const bothMaps = existing instanceof Map && incoming instanceof Map;
    if (bothMaps && !(existing as ValueMap).isNil) mergeInto(existing, incoming, overwrite, depth + 1);
    // To mergo, false, 0 and "" are as good as absent.
    if (isTrue(existing) && (bothMaps || !overwrite)) return;
    if (target.goType === 'map[string]string' && source.goType !== target.goType) {
      throw new Error(`cannot merge a ${typeOf(source)} into a ${target.goType}`);
    }
    target.set(key, incoming);
  });
}
