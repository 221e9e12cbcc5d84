import type { Source } from './errors.ts';

interface Span {
  /** Offsets in the text. */
  start: number;
  end: number;
}

export interface ScalarNode extends Span {
  kind: 'scalar';
  text: string;
  style: 'plain' | 'quoted' | 'block';
  tag: string | undefined;
}

export interface ListNode extends Span {
  kind: 'list';
  items: YamlNode[];
}

export interface MapNode extends Span {
  kind: 'map';
  /** In the order written, with repeated keys and `<<`. */
  entries: [key: YamlNode, value: YamlNode][];
}

export interface AliasNode extends Span {
  kind: 'alias';
  target: YamlNode;
}

/** A document as it was written, before any scalar is given a type. */
export type YamlNode = ScalarNode | ListNode | MapNode | AliasNode;

export interface Tree {
  /** The text that the offsets count in. Its lines and columns are those of the text given. */
  source: Source;
  documents: YamlNode[];
}

export function followAlias(node: YamlNode): Exclude<YamlNode, AliasNode> {
  return node.kind === 'alias' ? followAlias(node.target) : node;
}

/** From 0. */
export function columnOf(text: string, offset: number): number {
  return offset && offset - text.lastIndexOf('\n', offset - 1) - 1;
}
