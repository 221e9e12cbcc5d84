import { checkSyntaxDepth } from '../limits.ts';
import { SyntaxFault } from './position.ts';
import { type Action, emptyAction, NONE, type Statement } from './program.ts';

interface Block {
  kind: 'if' | 'with' | 'range';
  start: number;
  /** The statement that jumps to the next `else` or `end`; none after a plain `else`. */
  test: Statement | undefined;
  /** The `else` statements, which jump to the `end`. */
  exits: Statement[];
  variableCount: number;
}

const NO_ACTION = emptyAction('silent');

/** Collects the statements of one template, matching each `else` and `end` with its block. */
export class TemplateBuilder {
  readonly name: string;
  /** Where the `define` stands. */
  readonly offset: number;
  readonly statements: Statement[] = [];
  /** The statement that the next text belongs to. */
  last: Statement;
  private readonly blocks: Block[] = [];
  /** In the order of their first declaration, as a second one ends no later than the first. */
  private readonly variables: string[] = [];
  private readonly declared = new Set<string>();

  constructor(name: string, offset: number) {
    this.name = name;
    this.offset = offset;
    this.last = this.push('silent', NO_ACTION, offset);
  }

  /** The first statement of the innermost block that has no `end` yet. */
  openBlock(): Statement | undefined {
    const block = this.blocks[this.blocks.length - 1];
    return block && this.statements[block.start];
  }

  add(action: Action, offset: number, length: number): void {
    const { kind } = action;
    if (action.afterElse) this.addElse(action, offset);
    else if (kind === 'if' || kind === 'with' || kind === 'range') this.open(kind, action, offset);
    else if (kind === 'else') this.addElse(action, offset);
    else if (kind === 'end') this.close(action, offset);
    else if (kind === 'break' || kind === 'continue')
      this.push(kind, action, offset).jump = this.loopStart(kind, offset);
    else this.push(kind === 'print' || kind === 'block' ? 'print' : 'silent', action, offset);

    this.last.length = length;
    if (action.needs.length > 0) this.checkVariables(action, offset);
    if (action.declares.length > 0) this.declare(action.declares);
  }

  private push(kind: Statement['kind'], action: Action, offset: number): Statement {
    this.last = {
      kind,
      action,
      steps: action.steps.length > 0 ? undefined : NONE,
      offset,
      length: 0,
      text: '',
      textOffset: 0,
      jump: 0,
      end: 0,
    };
    this.statements.push(this.last);
    return this.last;
  }

  private declare(names: readonly string[]): void {
    for (const name of names) {
      if (!this.declared.has(name)) this.variables.push(name);
      this.declared.add(name);
    }
  }

  private checkVariables(action: Action, offset: number): void {
    for (const name of action.needs) {
      if (this.declared.has(name)) continue;
      const hint = `declare it with ${name} := ... before this point; a variable lasts only until the end of its block`;
      throw new SyntaxFault(`undefined variable "${name}"`, offset, hint);
    }
  }

  private open(kind: Block['kind'], action: Action, offset: number): void {
    const start = this.statements.length;
    const test = this.push(kind, action, offset);
    checkSyntaxDepth(this.blocks.push({ kind, start, test, exits: [], variableCount: this.variables.length }));
  }

  private addElse(action: Action, offset: number): void {
    const block = this.blocks[this.blocks.length - 1];
    if (!block)
      throw new SyntaxFault('unexpected {{else}}', offset, 'it needs an if, with or range that is still open');
    if (!block.test) throw new SyntaxFault('expected end; found {{else}}', offset, 'a block has only one plain else');
    if (action.afterElse && action.kind !== block.kind) {
      const hint = `write {{ else }}{{ ${action.kind} ... }}, with an end of its own`;
      throw new SyntaxFault(`unexpected {{else ${action.kind}}} in ${block.kind}`, offset, hint);
    }
    this.endBranch(block, offset);
    block.exits.push(this.push('else', NO_ACTION, offset));
    block.test = action.afterElse ? this.push(block.kind, action, offset) : undefined;
  }

  private close(action: Action, offset: number): void {
    const block = this.blocks.pop();
    if (!block) throw new SyntaxFault('unexpected {{end}}', offset, 'there is one end too many, here or above');
    this.endBranch(block, offset);
    const end = this.statements.length;
    for (let at = 0; at < block.exits.length; at++) (block.exits[at] as Statement).jump = end;
    (this.statements[block.start] as Statement).end = end;
    this.push('end', action, offset).jump = block.start;
    while (this.variables.length > block.variableCount) this.declared.delete(this.variables.pop() as string);
  }

  private endBranch(block: Block, offset: number): void {
    if (!block.test) return;
    if (block.kind === 'range') this.push('continue', NO_ACTION, offset).jump = block.start;
    block.test.jump = this.statements.length;
  }

  private loopStart(kind: 'break' | 'continue', offset: number): number {
    const running = this.blocks.findLast((block) => block.kind === 'range' && block.test);
    if (!running) throw new SyntaxFault(`{{${kind}}} outside {{range}}`, offset);
    // In Go, a break in the else of an inner range leaves only that range.
    return kind === 'continue'
      ? running.start
      : (this.blocks.findLast((block) => block.kind === 'range') as Block).start;
  }
}
