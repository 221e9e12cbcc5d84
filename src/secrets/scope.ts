import { DavitError } from '../base/errors.ts';
import { digString, type JsonObject } from '../base/json.ts';
import type { Branch, Comment, Item, Leaf, List } from './tree.ts';

/** SOPS's settings for which values are encrypted. A file has at most one. */
export const SCOPE_SETTINGS: readonly string[] = [
  'unencrypted_suffix',
  'encrypted_suffix',
  'unencrypted_regex',
  'encrypted_regex',
  'unencrypted_comment_regex',
  'encrypted_comment_regex',
];

export const DEFAULT_SCOPE: JsonObject = { unencrypted_suffix: '_unencrypted' };

/** Gives what takes the place of a leaf or comment. `path` holds the keys above it. */
export type Visitor = (node: Leaf | Comment, path: readonly string[], isSecret: boolean) => Leaf | Comment;

export function goPattern(pattern: string, setting: string): (text: string) => boolean {
  const { RE2JS } = require('re2js') as typeof import('re2js');
  try {
    const compiled = RE2JS.compile(pattern);
    return (text) => compiled.matcher(text).find();
  } catch (cause) {
    throw new DavitError('secret', `${setting} is not a regular expression`, { hint: "use Go's RE2 syntax", cause });
  }
}

/** The one scope setting among these, if there is one. */
export function scopeSetting(settings: JsonObject): [name: string, value: string] | undefined {
  const names = SCOPE_SETTINGS.filter((name) => digString(settings, name));
  if (names.length > 1) {
    throw new DavitError('secret', `${names.join(' and ')} cannot be used together`, { hint: 'keep one of them' });
  }
  return names[0] ? [names[0], settings[names[0]] as string] : undefined;
}

/** Copies the documents, visiting each comment and each leaf but nulls, in the order of SOPS's MAC. */
export function mapLeaves(documents: readonly Branch[], settings: JsonObject, visit: Visitor): Branch[] {
  const [name, value] = scopeSetting(settings) ?? ['unencrypted_suffix', '_unencrypted'];
  const matches = name.endsWith('suffix') ? (key: string): boolean => key.endsWith(value) : goPattern(value, name);
  const byComment = name.includes('comment');
  const matchIsSecret = name.startsWith('encrypted');

  function item(node: Item, path: readonly string[], isMatched: boolean): Item | Comment {
    if (node.kind !== 'leaf') return collection(node, path, isMatched);
    return node.value === null ? node : visit(node, path, isMatched === matchIsSecret);
  }

  function collection<Node extends Branch | List>(node: Node, path: readonly string[], isInherited: boolean): Node {
    // A matching comment governs what follows it, up to and including the next value.
    let isMatched = isInherited;
    const children = node.children.map((child) => {
      if (child.kind === 'comment') {
        const wasMatched = isMatched;
        isMatched ||= byComment && matches(child.value);
        const result = visit(child, path, matchIsSecret ? wasMatched : !isMatched);
        // In a list, SOPS stores an encrypted comment as an item.
        return node.kind === 'list' || result.kind === 'comment' ? result : { kind: 'comment', value: result.value };
      }
      const result =
        child.kind === 'entry'
          ? { ...child, item: item(child.item, [...path, child.key], isMatched || (!byComment && matches(child.key))) }
          : item(child, path, isMatched);
      if (result.kind !== 'comment') isMatched = isInherited;
      return result;
    });
    return { ...node, children };
  }

  return documents.map((document) => collection(document, [], false));
}
