import { DavitError } from '../base/errors.ts';
import { Expansion, scalarOf } from '../yaml/construct.ts';
import { positionAt, type Source } from '../yaml/errors.ts';
import { columnOf, followAlias, type ListNode, type MapNode, type ScalarNode, type YamlNode } from '../yaml/nodes.ts';
import { parseTree } from '../yaml/parse.ts';
import { sourceOf } from '../yaml/source.ts';
import type { Branch, Comment, Entry, Format, Item, Leaf, List } from './tree.ts';

const COMMENT_OR_DASH = /(?<!\S)(?:#[^\n]*|-(?!\S))/g;

/** The documents of a YAML or JSON text, with aliases expanded. Scalars have the types that Helm gives them. */
export function readTree(text: string, file: string, format: Format): { source: Source; documents: Branch[] } {
  const { source, documents } = parseTree(sourceOf(text, file));
  return { source, documents: new TreeReader(source, format).documents(documents) };
}

/** js-yaml drops comments, so they are picked from the text between the scalars. */
class TreeReader {
  private readonly source: Source;
  private readonly format: Format;
  private readonly expansion: Expansion;
  /** The comments before this offset are taken. */
  private cursor = 0;

  constructor(source: Source, format: Format) {
    this.source = source;
    this.format = format;
    this.expansion = new Expansion(source);
  }

  documents(nodes: readonly YamlNode[]): Branch[] {
    const filled = nodes.filter((node) => node.kind !== 'scalar' || node.text !== '');
    return filled.map((node, index) => {
      if (node.kind !== 'map') throw this.refuse(node, 'the document is not a map', 'put its values under keys');
      const { children } = this.branch(node, 0, false);
      const next = filled[index + 1]?.start;
      const end = next === undefined ? this.source.text.length : this.source.text.lastIndexOf('\n---', next);
      return { kind: 'branch', children: [...children, ...this.comments(end)] };
    });
  }

  private item(node: YamlNode, depth: number, isCopy: boolean): Item {
    this.expansion.visit(node, depth, isCopy);
    if (node.kind === 'map') return this.branch(node, depth + 1, isCopy);
    if (node.kind === 'list') return this.list(node, depth + 1, isCopy);
    this.pass(node);
    return node.kind === 'alias' ? this.item(node.target, depth, true) : this.leaf(node);
  }

  private branch(node: MapNode, depth: number, isCopy: boolean): Branch {
    const children: (Entry | Comment)[] = [];
    const keys = new Set<string>();
    for (const [written, value] of node.entries) {
      const key = followAlias(written);
      if (key.kind !== 'scalar')
        throw this.refuse(written, 'a key is a map or a list', 'quote a value that starts with {{');
      if (keys.has(key.text))
        throw this.refuse(written, 'a key is repeated, which SOPS forbids', 'remove one of the two');
      keys.add(key.text);
      this.expansion.visit(key, depth, isCopy || key !== written);
      for (const comment of this.comments(written.start)) children.push(comment);
      this.pass(written);
      for (const comment of this.remarks(value)) children.push(comment);
      children.push({ kind: 'entry', key: key.text, item: this.item(value, depth, isCopy) });
    }
    const first = node.entries[0]?.[0];
    if (first && !isCopy) for (const comment of this.footComments(first.start)) children.push(comment);
    return { kind: 'branch', children };
  }

  private list(node: ListNode, depth: number, isCopy: boolean): List {
    const children: (Item | Comment)[] = [];
    for (const item of node.items) {
      for (const comment of this.comments(item.start, true)) children.push(comment);
      if (item.kind === 'scalar' || item.kind === 'alias')
        for (const comment of this.remarks(item)) children.push(comment);
      children.push(this.item(item, depth, isCopy));
    }
    return { kind: 'list', children };
  }

  private leaf(node: ScalarNode): Leaf {
    const value = scalarOf(this.source, node);
    if (node.tag?.endsWith(':binary') && String(value).includes('\ufffd')) {
      throw this.refuse(node, 'a !!binary value is not text', 'remove the tag, and decode the value in the template');
    }
    // SOPS has only floats in JSON, and no integer beyond int64 in YAML.
    const isFloat = typeof value === 'bigint' && (this.format === 'json' || value >= 2n ** 63n);
    return { kind: 'leaf', value: isFloat ? Number(value) : value, start: node.start };
  }

  /** The comments on a value's own line. As in SOPS, they move above it. */
  private remarks(value: YamlNode): Comment[] {
    if (value.kind === 'map' || value.kind === 'list') {
      return this.toLineEnd(this.cursor, value.start);
    }
    const before = this.comments(value.start);
    if (value.kind === 'scalar' && value.style === 'block') return [...before, ...this.toLineEnd(value.start)];
    this.pass(value);
    return [...before, ...this.toLineEnd(value.end)];
  }

  private toLineEnd(offset: number, limit: number = Infinity): Comment[] {
    const rest = /(?:[|>][-+\d]*|[:,])?[ \t]*#[^\n]*/y;
    rest.lastIndex = offset;
    return rest.test(this.source.text) ? this.comments(Math.min(rest.lastIndex, limit)) : [];
  }

  /** The comments after a nested map that are indented as far as its first key. */
  private footComments(firstKey: number): Comment[] {
    const { text } = this.source;
    const gap = /(?:\s*#[^\n]*)+\s*/y;
    gap.lastIndex = this.cursor;
    if (!gap.test(text)) return [];
    const indent = columnOf(text, firstKey);
    let end = this.cursor;
    for (const { 0: comment, index } of text.slice(this.cursor, gap.lastIndex).matchAll(/#[^\n]*/g)) {
      if (indent === 0 || columnOf(text, this.cursor + index) < indent) break;
      end = this.cursor + index + comment.length;
    }
    return this.comments(end);
  }

  /** Takes the comments up to `end`, or up to the dash of a list item. */
  private comments(end: number, stopsAtDash = false): Comment[] {
    const start = this.cursor;
    const found: Comment[] = [];
    this.cursor = Math.max(start, end);
    for (const { 0: token, index } of this.source.text.slice(start, this.cursor).matchAll(COMMENT_OR_DASH)) {
      if (token !== '-') found.push({ kind: 'comment', value: token.slice(1) });
      else if (stopsAtDash) {
        this.cursor = start + index + 1;
        break;
      }
    }
    return found;
  }

  private pass(node: YamlNode): void {
    this.cursor = Math.max(this.cursor, node.end);
  }

  private refuse(node: YamlNode, message: string, hint: string): DavitError {
    return new DavitError('secret', message, { at: positionAt(this.source, node.start), hint });
  }
}
