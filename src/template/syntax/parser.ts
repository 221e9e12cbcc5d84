import { checkSyntaxDepth } from '../limits.ts';
import { parseAction } from './parse-action.ts';
import { SyntaxFault } from './position.ts';
import type { Action, FunctionLookup, Source, Template } from './program.ts';
import { afterSpace, isSpace, Scanner } from './scanner.ts';
import { TemplateBuilder } from './template-builder.ts';

export interface ParsedSource {
  main: Template;
  /** What `define` and `block` named. */
  definitions: Map<string, Template>;
}

/** V8 hashes longer strings by their length alone, which would make a table of them slow. */
const LONGEST_SHARED_ACTION = 4096;

/** Parses templates. Charts repeat most of their actions, so it keeps each one that it has seen. */
export class Parser {
  private readonly functions: FunctionLookup;
  private readonly actions = new Map<string, Action>();

  constructor(functions: FunctionLookup) {
    this.functions = functions;
  }

  /** Throws a `SyntaxFault`. */
  parse(source: Source): ParsedSource {
    const { text } = source;
    const scanner = new Scanner(text);
    const definitions = new Map<string, Template>();
    const outer: TemplateBuilder[] = [];
    let builder = new TemplateBuilder(source.file, 0);
    let at = 0;

    for (let open = text.indexOf('{{'); open >= 0; open = text.indexOf('{{', at)) {
      const action = this.actions.get(text.slice(open, text.indexOf('}}', open) + 2)) ?? this.newAction(scanner, open);
      let textEnd = open;
      if (action.trimsBefore) while (textEnd > at && isSpace(text.charCodeAt(textEnd - 1))) textEnd--;
      if (textEnd > at) {
        builder.last.text = text.slice(at, textEnd);
        builder.last.textOffset = at;
      }
      at = action.trimsAfter ? afterSpace(text, open + action.length) : open + action.length;

      const { kind } = action;
      if (kind === 'end' && outer.length > 0 && !builder.openBlock()) {
        define(definitions, builder, source);
        builder = outer.pop() as TemplateBuilder;
        continue;
      }
      if (kind === 'define' && (outer.length > 0 || builder.openBlock())) {
        throw new SyntaxFault(
          'unexpected <define> in command',
          open,
          'an end is missing above: define cannot be nested',
        );
      }
      builder.add(action, open);
      if (kind === 'define' || kind === 'block') {
        checkSyntaxDepth(outer.push(builder));
        builder = new TemplateBuilder(action.name, open);
      }
    }

    const unclosed = builder.openBlock() ?? (outer.length > 0 ? builder : undefined);
    if (unclosed)
      throw new SyntaxFault('unexpected EOF', unclosed.offset, 'the block that starts here has no {{ end }}');
    builder.last.text = text.slice(at);
    builder.last.textOffset = at;
    return { main: { name: source.file, source, statements: builder.statements }, definitions };
  }

  private newAction(scanner: Scanner, open: number): Action {
    const action = parseAction(scanner, open, this.functions);
    if (action.length <= LONGEST_SHARED_ACTION)
      this.actions.set(scanner.text.slice(open, open + action.length), action);
    return action;
  }
}

function define(
  definitions: Map<string, Template>,
  { name, offset, statements }: TemplateBuilder,
  source: Source,
): void {
  const template = { name, source, statements };
  const earlier = definitions.get(name);
  if (!earlier || isBlank(earlier)) definitions.set(name, template);
  else if (!isBlank(template)) {
    throw new SyntaxFault(`multiple definition of template ${JSON.stringify(name)}`, offset, 'rename or remove one');
  }
}

/** Nothing but white space, comments and definitions. Such a template never replaces another of its name. */
export function isBlank({ statements }: Template): boolean {
  return statements.every(({ kind, action, text }) => kind === 'silent' && action.steps.length === 0 && !text.trim());
}
