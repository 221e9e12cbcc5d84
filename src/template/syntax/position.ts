import type { Position } from '../../base/errors.ts';
import type { Source } from './program.ts';

/** Lines and columns count from 1. */
export function positionIn({ file, text }: Source, offset: number): Required<Position> {
  let line = 1;
  let lineStart = 0;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) {
    line++;
    lineStart = at + 1;
  }
  return { file, line, column: offset - lineStart + 1 };
}

/** A mistake in a template's syntax, before it is known how the template was reached. */
export class SyntaxFault extends Error {
  readonly offset: number;
  readonly hint: string | undefined;

  constructor(message: string, offset: number, hint?: string) {
    super(message);
    this.offset = offset;
    this.hint = hint;
  }
}
