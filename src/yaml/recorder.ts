import type { State } from 'js-yaml';
import { checkBudgetRarely } from '../base/budget.ts';
import { type Source, yamlError } from './errors.ts';
import { columnOf, type MapNode, type ScalarNode, type YamlNode } from './nodes.ts';
import { explain, syntaxProblem } from './syntax-problems.ts';

/** What js-yaml shows its listener, beyond its published types. */
export interface LoaderState extends State {
  tag: string | null;
  anchor: string | null;
  anchorMap: Record<string, unknown>;
}

const SPACE_AND_COMMENTS = /(?:[ \t\n]+|#[^\n]*)*/y;
const PROPERTIES = /(?:[!&][^ \t\n]*(?:[ \t\n]+|#[^\n]*)*){0,2}/y;
const INDICATORS = /[-?: ]*/y;
const EMPTY_ITEM = /^[- ]* -(?=(?: +#.*| *)\n(?: *(?:#.*)?\n)*( *)-(?:\s|$))/gm;
/** A noncharacter, which Unicode reserves for such use. */
const FILLER = '\ufdd0';
const FILLERS = /(?:^|(?<=-) )\ufdd0/g;

/** After an empty item, js-yaml takes an outer list's next item for its own. A filler, removed later, prevents that. */
export function fillEmptyItems(text: string): string {
  return text.replace(EMPTY_ITEM, (line, outer) => (outer.length < line.length - 1 ? `${line} ${FILLER}` : line));
}

/**
 * js-yaml has no syntax tree, and its maps follow other rules than Helm's. So each node that it finishes is recorded
 * here and swapped for its serial number; its lists and maps then hold numbers, which keep order and never collide.
 */
export class Recorder {
  readonly documents: YamlNode[] = [];
  private readonly nodes: YamlNode[] = [];
  private readonly starts: number[] = [];
  private readonly source: Source;

  constructor(source: Source) {
    this.source = source;
  }

  open(state: State): void {
    checkBudgetRarely();
    this.starts.push(state.position);
    const { text } = this.source;
    const key = this.nodes.at(-1);
    if (!key || text[state.position - 1] !== ':') return;
    // Helm, unlike the specification, takes a block scalar's header in its key's column.
    const next = this.skip(SPACE_AND_COMMENTS, state.position);
    if (/[|>]/.test(text.charAt(next)) && columnOf(text, next) === columnOf(text, key.start)) state.position = next;
  }

  /** Whether Helm would stop reading: at a marker, a closing bracket, or a line less indented than the first. */
  isAtDocumentEnd(offset: number): boolean {
    const { kind, start } = this.documents.at(-1) as YamlNode;
    const next = this.skip(SPACE_AND_COMMENTS, offset);
    if (this.skip(/---|\.\.\./y, next) > next) return true;
    if (kind === 'scalar') return false;
    const { text } = this.source;
    return /[[{]/.test(text.charAt(start)) || columnOf(text, next) < columnOf(text, start);
  }

  close(state: LoaderState): void {
    const opened = this.starts.pop() ?? 0;
    const isAbsent = state.result === null && state.tag === null && state.anchor === null;
    if (!isAbsent) {
      const start = Math.min(this.skip(SPACE_AND_COMMENTS, opened), state.position);
      const serial = this.nodes.push(this.describe(state, start)) - 1;
      if (state.anchor !== null && state.anchorMap[state.anchor] === state.result) {
        state.anchorMap[state.anchor] = serial;
      }
      state.result = serial;
      // Or js-yaml would try a merge of its own.
      if (state.tag?.endsWith(':merge')) state.tag = '?';
    }
    if (this.starts.length === 0) this.documents.push(this.node(state.result, opened));
  }

  private describe(state: LoaderState, start: number): YamlNode {
    const { result, position: end } = state;
    const tag = state.tag === null || state.tag === '?' ? undefined : state.tag;
    if (typeof result === 'number') {
      const inner = this.node(result, start);
      // js-yaml reports a node twice when it first took it for a key.
      const isRepeat = result === this.nodes.length - 1 && inner.start >= start;
      if (!isRepeat) return { kind: 'alias', target: inner, start, end: this.skip(/[^\s,\]}]*/y, start) };
      return tag && inner.kind === 'scalar' ? { ...inner, tag } : inner;
    }
    if (result === null) return emptyAt(start, tag);
    if (state.kind === null) {
      throw yamlError(this.source, start, {
        message: 'an &anchor contains an alias of itself',
        hint: 'remove the alias',
        helm: `yaml: anchor '${this.source.text.slice(start + 1, this.skip(/\*[\w-]*/y, start))}' value contains itself`,
      });
    }
    if (typeof result === 'string') return this.scalar(result.replace(FILLERS, ''), tag, start, end);
    if (Array.isArray(result)) return { kind: 'list', items: result.map((item) => this.item(item, start)), start, end };
    const map = this.map(result, start, end);
    if (this.source.text[this.skip(PROPERTIES, start)] !== '{') this.checkKeysStartLines(map);
    return map;
  }

  /** js-yaml lets a key follow other text on its line, which hides a missing quote. */
  private checkKeysStartLines({ entries }: MapNode): void {
    for (const [{ start, end }] of entries) {
      if (start < end && this.skip(INDICATORS, start - columnOf(this.source.text, start)) < start) {
        throw yamlError(this.source, start, explain('indentation', ':'));
      }
    }
  }

  /** `[a: b]` holds a map that js-yaml does not report. */
  private item(item: unknown, start: number): YamlNode {
    return typeof item === 'object' && item !== null ? this.map(item, start, start) : this.node(item, start);
  }

  private map(serials: object, start: number, end: number): MapNode {
    const entries = Object.entries(serials).map(([serial, value]): [YamlNode, YamlNode] => {
      const key = this.node(Number(serial), start);
      return [key, this.node(value, key.end)];
    });
    return { kind: 'map', entries, start, end };
  }

  private scalar(text: string, tag: string | undefined, start: number, end: number): ScalarNode {
    const content = this.skip(PROPERTIES, start);
    const first = this.source.text[content];
    if (first === '|' || first === '>') {
      const isCutShort = end > this.source.text.length && this.gainedLineBreak(text, content);
      return { kind: 'scalar', text: isCutShort ? text.slice(0, -1) : text, style: 'block', tag, start, end };
    }
    if (first === '"') this.checkEscapes(content, end);
    return { kind: 'scalar', text, style: first === '"' || first === "'" ? 'quoted' : 'plain', tag, start, end };
  }

  /** js-yaml ends every text with a line break, and a block scalar may have taken it in. */
  private gainedLineBreak(value: string, header: number): boolean {
    const { text } = this.source;
    const keepsAll = /^.\d?\+/.test(text.slice(header, header + 3));
    const endsInText = text.slice(text.lastIndexOf('\n') + 1).trim() !== '' || /\n[ \t]+\n$/.test(value);
    return value.endsWith('\n') && (keepsAll || endsInText);
  }

  /** Escapes that js-yaml allows and Helm does not. */
  private checkEscapes(start: number, end: number): void {
    const written = this.source.text.slice(start, end);
    if (!written.includes('\\')) return;
    for (const { 1: slash, 2: code, index } of written.matchAll(/\\(?:(\/)|(u.{4}|U.{8})|.)/gs)) {
      const point = Number.parseInt(code?.slice(1) ?? '0', 16);
      if (slash) throw yamlError(this.source, start + index, explain('escape', slash));
      if ((point >= 0xd800 && point <= 0xdfff) || point > 0x10ffff) {
        const problem = syntaxProblem(
          'an escape names no Unicode character',
          'found invalid Unicode character escape code',
          'write the character itself, or \\U and eight digits',
        );
        throw yamlError(this.source, start + index, problem);
      }
    }
  }

  /** The node with that serial number, or an empty one at `offset`. */
  private node(serial: unknown, offset: number): YamlNode {
    return this.nodes[serial as number] ?? emptyAt(offset);
  }

  private skip(pattern: RegExp, offset: number): number {
    pattern.lastIndex = offset;
    return pattern.test(this.source.text) ? pattern.lastIndex : offset;
  }
}

function emptyAt(offset: number, tag?: string): ScalarNode {
  return { kind: 'scalar', text: '', style: 'plain', tag, start: offset, end: offset };
}
