import { checkBudgetRarely } from '../base/budget.ts';
import { DavitError } from '../base/errors.ts';
import { type Problem, positionAt, type Source, tooDeep, yamlError } from './errors.ts';
import { MAX_ALIASED_CHARACTERS, MAX_ALIASED_VALUES, MAX_DEPTH } from './limits.ts';
import { followAlias, type MapNode, type ScalarNode, type Tree, type YamlNode } from './nodes.ts';
import { isTimestamp, keyText, resolvePlain, type Scalar } from './scalars.ts';
import type { Shape } from './shapes.ts';

const CORE_TAG = 'tag:yaml.org,2002:';
const BASE64 = /^[A-Za-z\d+/]*={0,2}$/;

/** A scalar's value, by its tag if it has one. Tags that go-yaml does not know give strings. */
export function scalarOf(source: Source, node: ScalarNode): Scalar {
  const { text, tag } = node;
  if (tag === undefined) return node.style === 'plain' ? resolvePlain(text) : text;
  const wanted = tag.startsWith(CORE_TAG) ? tag.slice(CORE_TAG.length) : '';
  const hint = 'correct the value, or remove its !!tag';
  if (wanted === 'binary') {
    const encoded = text.replace(/[\r\n]/g, '');
    if (encoded.length % 4 === 0 && BASE64.test(encoded)) return Buffer.from(encoded, 'base64').toString();
    const helm = 'yaml: !!binary value contains invalid base64 data';
    throw yamlError(source, node.start, { message: 'a !!binary value is not base64', hint, helm });
  }
  if (!['null', 'bool', 'int', 'float', 'timestamp'].includes(wanted)) return text;
  if (wanted === 'timestamp' && isTimestamp(text)) return /^[\d-]{10}$/.test(text) ? `${text}T00:00:00Z` : text;
  const value = resolvePlain(text);
  const found = typeName(value);
  if (found === wanted) return value;
  if (wanted === 'float' && found === 'int') return Number(value);
  const helm = `yaml: cannot decode !!${found} \`${text}\` as a !!${wanted}`;
  throw yamlError(source, node.start, { message: `a value does not fit its !!${wanted} tag`, hint, helm });
}

function typeName(value: Scalar): 'null' | 'bool' | 'int' | 'float' | 'str' {
  if (value === null) return 'null';
  if (typeof value === 'string') return 'str';
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'bigint' ? 'int' : 'float';
}

export function isMergeKey(key: YamlNode): boolean {
  if (key.kind !== 'scalar' || key.text !== '<<') return false;
  return key.tag === undefined ? key.style === 'plain' : key.tag === `${CORE_TAG}merge`;
}

/** Counts what aliases add to a text, and refuses a bomb. */
export class Expansion {
  private values = 0;
  private characters = 0;
  private readonly source: Source;

  constructor(source: Source) {
    this.source = source;
  }

  /** Call for each node that is visited; `isCopy` says that an alias led to it. */
  visit(node: YamlNode, depth: number, isCopy: boolean): void {
    checkBudgetRarely();
    if (depth > MAX_DEPTH) throw tooDeep(positionAt(this.source, node.start));
    if (!isCopy) return;
    this.values++;
    if (node.kind === 'scalar') this.characters += node.text.length;
    if (this.values <= MAX_ALIASED_VALUES && this.characters <= MAX_ALIASED_CHARACTERS) return;
    const limit = `${MAX_ALIASED_VALUES} values or ${MAX_ALIASED_CHARACTERS} characters`;
    throw new DavitError('limit', `YAML aliases expand to more than ${limit}`, {
      at: positionAt(this.source, node.start),
      hint: 'look for aliases of aliases that multiply each other',
    });
  }
}

/** Turns nodes into data by Helm's rules. Each alias gets a copy of its own, as templates change values in place. */
export function construct<Data, Mapping extends Data>(
  { source, documents }: Tree,
  shape: Shape<Data, Mapping>,
): Data[] {
  const expansion = new Expansion(source);

  function build(node: YamlNode, depth: number, isCopy: boolean): Data {
    expansion.visit(node, depth, isCopy);
    if (node.kind === 'alias') return build(node.target, depth, true);
    if (node.kind === 'list') return node.items.map((item) => build(item, depth + 1, isCopy)) as Data;
    if (node.kind === 'map') return fill(shape.newMap(), node, depth + 1, isCopy);
    const value = scalarOf(source, node);
    if (typeof value === 'number' && !Number.isFinite(value)) throw yamlError(source, node.start, notFinite(value));
    return typeof value === 'bigint' ? shape.integer(value) : (value as Data);
  }

  function fill(map: Mapping, node: MapNode, depth: number, isCopy: boolean): Mapping {
    for (const [key, value] of node.entries) {
      if (isMergeKey(key)) merge(map, value, depth, isCopy);
      else shape.set(map, keyOf(key, depth, isCopy), build(value, depth, isCopy));
    }
    return map;
  }

  /** A merge overrides the keys before it; within its list, the first map wins. */
  function merge(map: Mapping, value: YamlNode, depth: number, isCopy: boolean): void {
    for (const item of value.kind === 'list' ? value.items.toReversed() : [value]) {
      const merged = followAlias(item);
      if (merged.kind !== 'map') throw yamlError(source, item.start, BAD_MERGE);
      expansion.visit(merged, depth, isCopy || merged !== item);
      fill(map, merged, depth + 1, isCopy || merged !== item);
    }
  }

  function keyOf(node: YamlNode, depth: number, isCopy: boolean): string {
    const key = followAlias(node);
    expansion.visit(key, depth, isCopy || key !== node);
    if (key.kind !== 'scalar') throw yamlError(source, node.start, COLLECTION_AS_KEY);
    const text = keyText(scalarOf(source, key));
    if (text === undefined) throw yamlError(source, node.start, UNUSABLE_KEY);
    return text;
  }

  return documents.map((document) => build(document, 0, false));
}

const BAD_MERGE: Problem = {
  message: '<< needs a map, or a list of maps',
  hint: 'point the alias at a map',
  helm: 'yaml: map merge requires map or sequence of maps as the value',
};

const COLLECTION_AS_KEY: Problem = {
  message: 'a map or a list is used as a key',
  hint: 'quote a value that starts with {{',
  helm: 'yaml: invalid map key',
};

const UNUSABLE_KEY: Problem = {
  message: 'a key is null, empty or too large a number',
  hint: 'quote the key',
  helm: 'unsupported map key of type: %!s(<nil>), key: <nil>',
};

function notFinite(value: number): Problem {
  return {
    message: '.inf and .nan have no JSON form',
    hint: 'quote the value',
    helm: `json: unsupported value: ${Number.isNaN(value) ? 'NaN' : value > 0 ? '+Inf' : '-Inf'}`,
  };
}
