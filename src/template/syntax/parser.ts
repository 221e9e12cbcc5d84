import { checkBudget, checkSyntaxDepth } from '../limits.ts';
import { parseAction } from './parse-action.ts';
import { SyntaxFault } from './position.ts';
import type { Action, FunctionLookup, Source, Statement, Step, Template } from './program.ts';
import { afterSpace, isSpace, Scanner } from './scanner.ts';
import { TemplateBuilder } from './template-builder.ts';

export interface ParsedSource {
  main: Template;
  /** What `define` and `block` named. */
  definitions: Map<string, Template>;
}

/** Longer ones seldom repeat, and take long to hash. */
const LONGEST_SHARED_ACTION = 512;
/** The content of strings and the names of fields. Without them, an action is just as right or wrong. */
const DETAILS = /(")[^"\n]*(")|(\.[A-Za-z_])\w*(?:\.[A-Za-z_]\w*)*/g;
/** What would mislead `DETAILS`: escapes, other quotes, comments, floats, and the name of a definition. */
const NO_SHAPE = /[\\`'*]|\d\.|define|block/;

/**
 * Parses templates. Every action must be checked, but most never run, and most have the shape of an earlier one,
 * such as `{{ if .x }}`. So one action of each shape is parsed at once, and the others when they first run.
 */
export class Parser {
  private readonly functions: FunctionLookup;
  /** By text or shape, an action of that shape. */
  private readonly checked = new Map<string, Action>();
  private readonly steps = new Map<string, readonly Step[]>();

  constructor(functions: FunctionLookup) {
    this.functions = functions;
  }

  stepsOf({ text }: Source, { offset, length }: Statement): readonly Step[] {
    const actionText = text.slice(offset, offset + length);
    let steps = this.steps.get(actionText);
    if (!steps) {
      steps = parseAction(new Scanner(actionText), 0, this.functions).steps;
      this.steps.set(actionText, steps);
    }
    return steps;
  }

  /** Throws a `SyntaxFault`. */
  parse(source: Source): ParsedSource {
    const { text } = source;
    const scanner = new Scanner(text);
    const definitions = new Map<string, Template>();
    const outer: TemplateBuilder[] = [];
    let builder = new TemplateBuilder(source.file, 0);
    let at = 0;
    let count = 0;

    for (let open = text.indexOf('{{'); open >= 0; open = text.indexOf('{{', at)) {
      const guess = guessAction(text, open);
      const known = this.checked.get(guess);
      const action = known ?? this.check(scanner, open, guess);
      const isShared = known !== undefined || this.checked.has(guess);
      const length = isShared ? guess.length : action.length;
      if (++count % 64 === 0) checkBudget();
      let textEnd = open;
      if (action.trimsBefore) while (textEnd > at && isSpace(text.charCodeAt(textEnd - 1))) textEnd--;
      if (textEnd > at) {
        builder.last.text = text.slice(at, textEnd);
        builder.last.textOffset = at;
      }
      at = action.trimsAfter ? afterSpace(text, open + length) : open + length;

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
      builder.add(action, open, length);
      if (!isShared) builder.last.steps = action.steps;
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

  /** Later actions can share the result, if `guess` was right. */
  private check(scanner: Scanner, open: number, guess: string): Action {
    const shape = NO_SHAPE.test(guess) ? guess : guess.replace(DETAILS, '$1$2$3');
    let action = this.checked.get(shape);
    if (!action) {
      action = parseAction(scanner, open, this.functions);
      if (action.length !== guess.length) return action;
      this.checked.set(shape, action);
      this.steps.set(guess, action.steps);
    }
    this.checked.set(guess, action);
    return action;
  }
}

/**
 * The likely text of an action, or nothing if it is long. It is too short where a string or a comment holds `}}`, but
 * for the usual way to print such braces: a raw string on its own.
 */
function guessAction(text: string, open: number): string {
  const end = text.indexOf('}}', text[open + 2] === '`' ? text.indexOf('`', open + 3) : open) + 2;
  return end - open > LONGEST_SHARED_ACTION ? '' : text.slice(open, end);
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
