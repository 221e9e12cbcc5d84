const SPACE_RUN = /[ \t\n]{2,}|\n/g;
const ESCAPE_OR_SPACE_RUN = /\\(?:\n[ \t]*\n?|u[\da-fA-F]{4}|.)|[ \t\n]{2,}|\n/g;
const COMMON_ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t', r: '\r', '"': '"', '\\': '\\', ' ': ' ' };

/** One line break reads as a space, and several as one fewer. */
function foldRun(run: string): string {
  const first = run.indexOf('\n');
  if (first < 0) return run;
  return run.includes('\n', first + 1) ? run.slice(first + 1).replace(/[ \t]+/g, '') : ' ';
}

export function foldPlain(written: string): string {
  return written.replace(SPACE_RUN, foldRun);
}

/** The text of a `>` block: lines are joined, but for those that are indented further. */
export function foldBlock(lines: string): string {
  return lines.replace(/(?<![^\n])([^ \t\n][^\n]*)\n(\n*)(?=[^ \t\n])/g, (_, line, blanks) => line + (blanks || ' '));
}

/** The text of a quoted scalar, or undefined if it has a rare escape or may hold a document marker. */
export function unquote(written: string): string | undefined {
  const body = written.slice(1, -1);
  const isOneLine = !body.includes('\n');
  if (!isOneLine && /\n[-.]/.test(body)) return undefined;
  if (written[0] === "'") return (isOneLine ? body : foldPlain(body)).replaceAll("''", "'");
  if (isOneLine && !body.includes('\\')) return body;
  let isUsual = true;
  const text = body.replace(ESCAPE_OR_SPACE_RUN, (found) => {
    if (found[0] !== '\\') return foldRun(found);
    if (found[1] === '\n' && !found.includes('\n', 2)) return '';
    const code = found[1] === 'u' ? Number.parseInt(found.slice(2), 16) : Number.NaN;
    if (code < 0xd800 || code > 0xdfff) return String.fromCharCode(code);
    const character = COMMON_ESCAPES[found.charAt(1)];
    isUsual &&= character !== undefined;
    return character ?? '';
  });
  return isUsual ? text : undefined;
}
