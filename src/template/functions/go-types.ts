import { GoBytes, type Value, type ValueList, type ValueMap } from '../../base/value.ts';

const viewed = new WeakMap<ValueMap, ValueMap>();

export function typedList(goType: string, items: ValueList): ValueList {
  items.goType = goType;
  return items;
}

export function stringList(items: string[]): ValueList {
  return typedList('[]string', items);
}

/** For a slice that Go grows from nil, and which so stays nil while it is empty. */
export function nilIfEmpty(items: ValueList): ValueList {
  if (items.length === 0) items.isNil = true;
  return items;
}

/** The items of any kind of slice. */
export function itemsOf(value: Value): ValueList | undefined {
  if (value instanceof GoBytes) return value.underlying();
  return Array.isArray(value) ? value : undefined;
}

/** The same entries, still shared, under the type `map[string]interface {}` instead of a named one. */
export function asPlainMap(map: ValueMap): ValueMap {
  if (!map.goType) return map;
  const view = new Proxy(map, {
    get(target: ValueMap, name: string | symbol): unknown {
      if (name === 'goType' || name === 'methods') return undefined;
      const member: unknown = Reflect.get(target, name);
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
  viewed.set(view, map);
  return view;
}

/** The map that `asPlainMap` was given; any other map is its own original. */
export function originalOf(map: ValueMap): ValueMap {
  return viewed.get(map) ?? map;
}
