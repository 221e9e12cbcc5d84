import type { Value, ValueList, ValueMap } from '../base/value.ts';
import { originalOf } from './functions/go-types.ts';

/** Functions that pass a map on, or look only at its type or size. */
const LEAVE_UNREAD = new Set(
  'include template tpl dict list tuple default coalesce ternary required empty not all any len kindIs kindOf typeIs typeIsLike typeOf'.split(
    ' ',
  ),
);

/** Which values a render has read. Where it cannot tell, a value counts as read. */
export class ValueUsage {
  private readonly keysRead = new WeakMap<ValueMap, Set<string>>();
  private readonly consumed = new WeakSet<ValueMap | ValueList>();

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
    const map = originalOf(view);
    const keys = this.keysRead.get(map);
    if (keys) keys.add(key);
    else this.keysRead.set(map, new Set([key]));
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
    }
  }

  noteCall(name: string, args: readonly Value[]): void {
    if (LEAVE_UNREAD.has(name)) return;
    const first = args[0];
    if (name === 'index' || name === 'get' || name === 'hasKey') this.readPath(first, args.slice(1));
    else if (name === 'dig') this.readPath(args.at(-1), args.slice(0, -2));
    else if (name !== 'set' || this.consumed.has(first as ValueMap)) for (const arg of args) this.consume(arg);
  }

  private readPath(start: Value | undefined, keys: readonly Value[]): void {
    let current = start;
    for (const key of keys) {
      if (!(current instanceof Map) || typeof key !== 'string') {
        this.consume(current);
        return;
      }
      this.read(current, key);
      current = current.get(key);
    }
  }
}
