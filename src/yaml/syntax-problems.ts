import type { Problem } from './errors.ts';

const INDENT = 'check the indentation, and quote a value that holds ": " or starts with a special character';

type Row = readonly [reason: RegExp, message: string, helm: string, hint: string];

/** js-yaml's reasons are reworded, as some of them quote the document. */
const ROWS: readonly Row[] = [
  [/^tab /, 'a tab is used for indentation', 'found character that cannot start any token', 'indent with spaces'],
  [/quoted scalar/, 'a quoted string is not closed', 'found unexpected end of stream', 'add the closing quote'],
  [
    /escape|hexadecimal/,
    'a backslash starts no known escape',
    'found unknown escape character',
    'double the backslash, or use single quotes',
  ],
  [
    /flow collection|node content/,
    'a [list] or {map} lacks a comma or its closing bracket',
    'did not find expected node content',
    'check the commas and brackets, or quote the value if it is text',
  ],
  [/colon is missed|multiline key/, 'a key lacks its colon', "could not find expected ':'", INDENT],
  [/sequence entry/, 'a list item is out of line', "did not find expected '-' indicator", INDENT],
  [
    /block scalar|chomping|indentation width|line break is expected/,
    'a | or > block has a bad header or no indentation',
    'did not find expected comment or line break',
    'put the text on the next line, indented, or quote the value',
  ],
  [
    /alias|anchor/,
    'an *alias or &anchor is malformed',
    'did not find expected alphabetic or numeric character',
    'quote a value that starts with * or &',
  ],
  [/\btag\b/, 'a !tag is malformed', 'did not find expected tag URI', 'quote a value that starts with !'],
  [/directive/, 'a %directive is malformed', 'found unknown directive name', 'quote a value that starts with %'],
];

/** What pasting and merging leave in a file, and the eye misses. */
const LEFTOVERS: readonly (readonly [pattern: RegExp, message: string, hint: string])[] = [
  [/^(?:<{7}|={7}|>{7})(?: |$)/m, 'the file has a merge conflict marker', 'resolve the conflict'],
  [/^```/m, 'the file has a Markdown code fence', 'remove the lines with ```'],
  [/^[ -]*\xa0|:\xa0/m, 'a no-break space (U+00A0) stands for a space', 'replace it with an ordinary space'],
];

export function syntaxProblem(message: string, helm: string, hint: string = INDENT): Problem {
  // go-yaml's parser, unlike its scanner, counts lines from 0.
  const line = /^did not find expected (?:key|node|')/.test(helm) ? '{n-1}' : '{n}';
  return { message, hint, helm: `yaml: line ${line}: ${helm}` };
}

/** Explains why js-yaml stopped at the character `found`. */
export function explain(reason: string, found: string): Problem {
  const alias = /^unidentified alias "(.*)"$/.exec(reason)?.[1];
  if (alias !== undefined) {
    return {
      message: 'an *alias names no earlier &anchor',
      hint: 'define the anchor first, or quote a value that starts with *',
      helm: `yaml: unknown anchor '${alias}' referenced`,
    };
  }
  if (found === ':' && reason.includes('indentation')) {
    return syntaxProblem('a key cannot start here', 'mapping values are not allowed in this context');
  }
  const row = ROWS.find(([pattern]) => pattern.test(reason));
  if (row) return syntaxProblem(row[1], row[2], row[3]);
  if (/[@`%]/.test(found)) {
    return syntaxProblem('a value starts with a reserved character', 'found character that cannot start any token');
  }
  return syntaxProblem('a key was expected here', 'did not find expected key');
}

/** As `explain`, but names a leftover if one is on the line of `offset`, or on the line before. */
export function explainAt(reason: string, text: string, offset: number): Problem {
  const problem = explain(reason, text.charAt(offset));
  const start = text.lastIndexOf('\n', text.lastIndexOf('\n', offset - 1) - 1) + 1;
  const lines = text.slice(start).split('\n', 2).join('\n');
  const leftover = LEFTOVERS.find(([pattern]) => pattern.test(lines));
  return leftover ? { ...problem, message: leftover[1], hint: leftover[2] } : problem;
}
