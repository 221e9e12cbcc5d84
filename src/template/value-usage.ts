import type { Value, ValueList, ValueMap } from '../base/value.ts';
import { toInt64 } from './functions/cast.ts';
import { originalOf } from './functions/go-types.ts';
import { checkDepth } from './limits.ts';

/** Functions that pass a map on, or look only at its type or size. */
const LEAVE_UNREAD = new Set(
  'include template tpl dict list tuple default coalesce ternary required empty not all any len kindIs kindOf typeIs typeIsLike typeOf unset first last rest append prepend concat'.split(
    ' ',
  ),
);

/** Functions that give a map with the entries of the maps that they take. */
const DERIVE = /^(?:(?:mustM|m)erge(?:Overwrite)?|(?:mustD|d)eepCopy|omit|pick)$/;

/** Which values a render has read. Where it cannot tell, a value counts as read. */
export class ValueUsage {
  private readonly keysRead = new WeakMap<ValueMap, Set<string>>();
  private readonly consumed = new WeakSet<ValueMap | ValueList>();
  /** The maps that each was copied or merged from. To use it is to use them. */
  private readonly sources = new WeakMap<ValueMap, Set<ValueMap>>();

  /** Whether a template read the value at `path`, or used something that holds it as a whole. */
  wasUsed(values: ValueMap, path: readonly string[]): boolean {
    let current: Value | undefined = values;
    for (const key of path) {
      if (!(current instanceof Map) || this.consumed.has(current)) return true;
      if (!this.keysRead.get(current)?.has(key)) return false;
      current = current.get(key);
    }
    return true;
  }

  read(view: ValueMap, key: string): void {
    const pending = [originalOf(view)];
    for (const map of pending) {
      const keys = this.keysRead.get(map) ?? new Set();
      if (keys.has(key)) continue;
      this.keysRead.set(map, keys.add(key));
      for (const source of this.sources.get(map) ?? []) pending.push(source);
    }
  }

  /** Everything in `value` counts as read. */
  consume(value: Value | undefined): void {
    if (typeof value !== 'object') return;
    const pending = [value as Value];
    while (pending.length > 0) {
      const item = pending.pop();
      const next = item instanceof Map ? originalOf(item) : item;
      if (!(next instanceof Map || Array.isArray(next)) || this.consumed.has(next)) continue;
      this.consumed.add(next);
      for (const member of next.values()) pending.push(member);
      for (const source of this.sources.get(next as ValueMap) ?? []) pending.push(source);
    }
  }

  noteCall(name: string, args: readonly Value[], result: Value): void {
    if (LEAVE_UNREAD.has(name)) return;
    const first = args[0];
    if (name === 'index' || name === 'get' || name === 'hasKey') this.readPath(first, args.slice(1));
    else if (name === 'dig') this.readPath(args.at(-1), args.slice(0, -2));
    else if (DERIVE.test(name)) for (const arg of args) this.derive(result, arg, 0);
    else if (name !== 'set') for (const arg of args) this.consume(arg);
    else if (this.consumed.has(originalOf(first as ValueMap))) this.consume(args[2]);
  }

  /** Notes that `made` stands for `from`, at every level at which they are not one and the same. */
  private derive(made: Value | undefined, from: Value, depth: number): void {
    if (made === from || made === undefined) return;
    if (!(made instanceof Map && from instanceof Map)) {
      this.consume(from);
      return;
    }
    const [map, source] = [originalOf(made), originalOf(from)];
    if (map === source) return;
    checkDepth(depth);
    this.sources.set(map, (this.sources.get(map) ?? new Set<ValueMap>()).add(source));
    if (this.consumed.has(map)) this.consume(source);
    for (const key of this.keysRead.get(map) ?? []) this.read(source, key);
    for (const [key, member] of source) this.derive(map.get(key), member, depth + 1);
  }

  private readPath(start: Value | undefined, keys: readonly Value[]): void {
    let current = start;
    for (const key of keys) {
      if (Array.isArray(current)) current = current[Number(toInt64(key))];
      else if (current instanceof Map && typeof key === 'string') {
        this.read(current, key);
        current = current.get(key);
      } else return;
    }
  }
}
