import type { Statement, Template } from '../syntax/program.ts';
import { describeChain, type Origin, type Site } from './call-chain.ts';
import type { Entry } from './frame.ts';

interface Piece {
  text: string;
  offset: number;
  /** For a printed value, the templates that its action ran. Absent for the template's own text. */
  calls: readonly TracedOutput[] | undefined;
}

/** The output of one running template, in the pieces in which it was written. */
export class TracedOutput {
  private readonly template: Template;
  private readonly entry: Entry;
  private readonly pieces: Piece[] = [];
  private calls: TracedOutput[] = [];

  constructor(template: Template, entry: Entry) {
    this.template = template;
    this.entry = entry;
  }

  noteCall(call: TracedOutput): void {
    this.calls.push(call);
  }

  noteValue({ offset }: Statement, text: string): void {
    if (text) this.pieces.push({ text, offset, calls: this.calls });
  }

  /** Ends a statement. */
  noteText({ text, textOffset }: Statement): void {
    if (text) this.pieces.push({ text, offset: textOffset, calls: undefined });
    this.calls = [];
  }

  /** What wrote the first visible character of that line of the output, counting from 1. */
  originOf(line: number): Origin | undefined {
    const sites: Site[] = [];
    let place: Place | undefined = { output: this, line: line - 1 };
    while (place) place = place.output.locate(place.line, sites);
    return sites.length > 0 ? describeChain(sites.reverse()) : undefined;
  }

  private lines(): string[] {
    return this.pieces
      .map(({ text }) => text)
      .join('')
      .split('\n');
  }

  /** Adds this template's site for the line, and says where to look further in. */
  private locate(line: number, sites: Site[]): Place | undefined {
    const lines = this.lines();
    if (lines[line] === undefined) return undefined;
    let at = lines.slice(0, line).reduce((sum, text) => sum + text.length + 1, Math.max(0, lines[line].search(/\S/)));
    for (const { text, offset, calls } of this.pieces) {
      if (at < text.length) {
        sites.push({ template: this.template, entry: this.entry, offset: calls ? offset : offset + at });
        return calls && TracedOutput.findLine(text, at, calls);
      }
      at -= text.length;
    }
    return undefined;
  }

  /** Functions such as nindent and trim keep lines whole, so a line is found again by its content. */
  private static findLine(printed: string, at: number, calls: readonly TracedOutput[]): Place | undefined {
    const line = printed.slice(0, at).split('\n').length - 1;
    const lines = printed.split('\n', line + 1).map((text) => text.trim());
    const wanted = lines.pop();
    const earlier = lines.filter((text) => text === wanted).length;
    const matches = calls.flatMap((output) =>
      output.lines().flatMap((text, line) => (text.trim() === wanted ? [{ output, line }] : [])),
    );
    return wanted ? matches[earlier] : undefined;
  }
}

interface Place {
  output: TracedOutput;
  /** From 0. */
  line: number;
}
