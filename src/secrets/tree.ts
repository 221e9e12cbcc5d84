import { isJsonObject, type Json } from '../base/json.ts';
import type { Scalar } from '../yaml/scalars.ts';

/** A file as SOPS sees it: keys in their order, with comments among them. */
export type Item = Leaf | Branch | List;

export interface Leaf {
  kind: 'leaf';
  value: Scalar;
  /** Its offset in the text that it was read from. */
  start?: number;
}

export interface Comment {
  kind: 'comment';
  /** What follows the `#`. */
  value: string;
}

export interface Entry {
  kind: 'entry';
  key: string;
  item: Item;
}

export interface Branch {
  kind: 'branch';
  children: (Entry | Comment)[];
}

export interface List {
  kind: 'list';
  children: (Item | Comment)[];
}

export type Format = 'yaml' | 'json';

export function isEntry(child: Entry | Comment, key: string): child is Entry {
  return child.kind === 'entry' && child.key === key;
}

export function itemFromJson(json: Json | undefined): Item {
  if (Array.isArray(json)) return { kind: 'list', children: json.map(itemFromJson) };
  if (!isJsonObject(json)) return { kind: 'leaf', value: json ?? null };
  const children = Object.entries(json).map(
    ([key, value]): Entry => ({ kind: 'entry', key, item: itemFromJson(value) }),
  );
  return { kind: 'branch', children };
}
