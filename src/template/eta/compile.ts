import { Eta } from 'eta/core';
import { DavitError, messageOf, type Position } from '../../base/errors.ts';

type Block = ReturnType<Eta['parse']>[number];

export interface Compiled {
  /** An expression: the template as a function of `(it, options, __chart)`. */
  code: string;
  /** The place in the template that a line of `code`, from 1, came from. */
  positionOf(codeLine: number): Position | undefined;
}

/** Eta only writes the code here. It is QuickJS that runs it. */
export function compile(file: string, text: string): Compiled {
  const eta = new Eta({
    autoEscape: false,
    autoFilter: true,
    // By default Eta drops the newline after each tag, which would join the lines of YAML.
    autoTrim: false,
    plugins: [{ processAST: (blocks: Block[]): Block[] => withMarks(blocks, text) }],
  });
  let body: string;
  try {
    body = eta.compileToString(text);
  } catch (error) {
    const [, problem = messageOf(error), line, column] = /^(.*) at line (\d+) col (\d+)/.exec(messageOf(error)) ?? [];
    throw new DavitError('template', `Eta parse error: ${problem}`, {
      at: line ? { file, line: Number(line), column: Number(column) } : { file },
      hint: 'close each <% with %>, and each quote within it; a // comment may not hold a lone quote',
    });
  }
  const code = `(function (it, options, __chart) { with (__chart.functions) {${body}}})`;
  return { code, positionOf: (codeLine) => positionOf(code, codeLine, { file, text }) };
}

function positionOf(code: string, codeLine: number, source: { file: string; text: string }): Position | undefined {
  const lines = code.split('\n', codeLine);
  const index = lines.findLastIndex((line) => line.includes('/*@'));
  const [, tagLine, tagColumn] = /\/\*@(\d+):(\d+)\*\//.exec(lines[index] ?? '') ?? [];
  if (tagLine === undefined) return undefined;
  const textLines = source.text.trimEnd().split('\n');
  // A missing bracket is noticed only in the code that Eta adds at the end.
  const line = Math.min(Number(tagLine) + lines.length - 1 - index, textLines.length);
  const column = line === Number(tagLine) ? Number(tagColumn) : Math.max(0, textLines[line - 1]?.search(/\S/) ?? 0) + 1;
  return { file: source.file, line, column };
}

/** Puts each tag's place in a comment, for errors, and a call before each piece of output, for tracing. */
function withMarks(blocks: readonly Block[], text: string): Block[] {
  let offset = 0;
  let line = 1;
  let lineStart = 0;
  const advance = (to: number): void => {
    for (; offset < to; offset++) if (text[offset] === '\n') [line, lineStart] = [line + 1, offset + 1];
  };
  const marked: Block[] = [{ t: 'e', val: 'include = __chart.includer(it, include);' }];
  for (const block of blocks) {
    if (typeof block === 'string') {
      marked.push({ t: 'e', val: `__chart.mark(__eta.res, ${line}, true);` }, block);
      continue;
    }
    advance(text.indexOf(block.val, text.indexOf('<%', offset) + 2));
    if (block.t !== 'e') marked.push({ t: 'e', val: `__chart.mark(__eta.res, ${line}, false);` });
    marked.push({ ...block, val: `/*@${line}:${offset - lineStart + 1}*/${block.val}` });
    const close = /\s*(?:-%>(?:\r?\n)?|_%>\s*|%>)/y;
    close.lastIndex = offset + block.val.length;
    advance(close.test(text) ? close.lastIndex : offset);
  }
  return marked;
}
