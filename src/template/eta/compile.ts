import { Eta } from 'eta/core';
import { DavitError, messageOf } from '../../base/errors.ts';

type Block = ReturnType<Eta['parse']>[number];

export interface Compiled {
  /** An expression: the template as a function of `(it, options, __chart)`. */
  code: string;
  /** The template's line for a line of `code`, both from 1. */
  lineOf(codeLine: number): number | undefined;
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
  return { code, lineOf: (codeLine) => lineOf(code, codeLine, text) };
}

function lineOf(code: string, codeLine: number, text: string): number | undefined {
  const lines = code.split('\n', codeLine);
  const index = lines.findLastIndex((line) => line.includes('/*@'));
  const line = /\/\*@(\d+)\*\//.exec(lines[index] ?? '')?.[1];
  if (line === undefined) return undefined;
  // A missing bracket is noticed only in the code that Eta adds at the end.
  return Math.min(Number(line) + lines.length - 1 - index, text.trimEnd().split('\n').length);
}

/** Puts each tag's line in a comment, for errors, and a call before each piece of output, for tracing. */
function withMarks(blocks: readonly Block[], text: string): Block[] {
  let offset = 0;
  let line = 1;
  const advance = (to: number): void => {
    for (; offset < to; offset++) if (text[offset] === '\n') line++;
  };
  const marked: Block[] = [{ t: 'e', val: 'include = __chart.includer(it, include);' }];
  for (const block of blocks) {
    if (typeof block === 'string') {
      marked.push({ t: 'e', val: `__chart.mark(__eta.res, ${line}, true);` }, block);
      continue;
    }
    advance(text.indexOf(block.val, text.indexOf('<%', offset) + 2));
    if (block.t !== 'e') marked.push({ t: 'e', val: `__chart.mark(__eta.res, ${line}, false);` });
    marked.push({ ...block, val: `/*@${line}*/${block.val}` });
    const close = /\s*(?:-%>(?:\r?\n)?|_%>\s*|%>)/y;
    close.lastIndex = offset + block.val.length;
    advance(close.test(text) ? close.lastIndex : offset);
  }
  return marked;
}
