import type { GoFunction } from '../../base/value.ts';
import { PipelineParser } from './parse-pipeline.ts';
import { SyntaxFault } from './position.ts';
import { type Action, emptyAction, type FunctionLookup } from './program.ts';
import { isSpace, type Scanner } from './scanner.ts';

/** Parses the action whose `{{` is at `start`. */
export function parseAction(scanner: Scanner, start: number, functions: FunctionLookup): Action {
  const { text } = scanner;
  const action = emptyAction('silent');
  action.trimsBefore = text[start + 2] === '-' && isSpace(text.charCodeAt(start + 3));
  scanner.at = start + (action.trimsBefore ? 4 : 2);
  if (text.startsWith('/*', scanner.at)) skipComment(scanner);
  else parseContent(scanner, action, start, functions);

  if (scanner.peek() !== '}' || text[scanner.at + 1] !== '}') throw scanner.unexpected(action.kind);
  action.trimsAfter = text[scanner.at - 1] === '-';
  action.length = scanner.at + 2 - start;
  return action;
}

function skipComment(scanner: Scanner): void {
  const { text, at } = scanner;
  const close = text.indexOf('*/', at + 2);
  if (close < 0) throw new SyntaxFault('unclosed comment', at, 'close it with */}}');
  scanner.at = close + 2;
  if (text.startsWith('}}', close + 2) || (isSpace(text.charCodeAt(close + 2)) && text.startsWith('-}}', close + 3)))
    return;
  throw new SyntaxFault('comment ends before closing delimiter', close, 'end it with */}} or */ -}}');
}

function parseContent(scanner: Scanner, action: Action, start: number, functions: FunctionLookup): void {
  const parser = new PipelineParser(scanner, functions, action, start);
  scanner.peek();
  const wordAt = scanner.at;
  let word = scanner.word();
  if (word === 'else') {
    action.kind = 'else';
    if (scanner.peek() === '}') return;
    word = scanner.word();
    if (word !== 'if' && word !== 'with') throw new SyntaxFault('only if or with may follow else', wordAt);
    action.afterElse = true;
  }

  switch (word) {
    case 'if':
    case 'with':
    case 'range':
      scanner.endOfName();
      action.kind = word;
      action.targets = parser.pipeline(word, '}');
      return;
    case 'end':
    case 'break':
    case 'continue':
      action.kind = word;
      return;
    case 'define':
      action.kind = word;
      action.name = templateName(scanner, word);
      return;
    case 'template':
    case 'block': {
      const offset = wordAt - start;
      action.kind = word === 'block' ? word : 'print';
      action.name = templateName(scanner, word);
      action.steps.push({ kind: 'constant', offset, value: action.name });
      if (word === 'template' && scanner.peek() === '}')
        action.steps.push({ kind: 'constant', offset, value: undefined });
      else parser.pipeline(`${word} clause`, '}');
      // The action takes a name and data, just as the function does.
      const callee = functions('include') as GoFunction;
      action.steps.push({
        kind: 'enter',
        offset,
        name: 'template',
        callee,
        args: { count: 2, piped: false, constants: 0 },
      });
      return;
    }
    default:
      scanner.at = wordAt;
      action.kind = parser.pipeline('command', '}').length > 0 ? 'silent' : 'print';
  }
}

function templateName(scanner: Scanner, keyword: string): string {
  scanner.endOfName();
  const next = scanner.peek();
  if (next === '"' || next === '`') return scanner.string();
  const hint = keyword === 'template' ? 'for a name that is computed, use include' : undefined;
  throw new SyntaxFault(`the name in a ${keyword} clause must be a quoted string`, scanner.at, hint);
}
