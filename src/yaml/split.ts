export interface ManifestText {
  text: string;
  /** Where the document starts in the whole text, from 1. */
  line: number;
}

/** Go's `unicode.IsSpace`. */
const LEADING_SPACE = /[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]*/y;
/** RE2's `\s`. */
const BLANKS = '\t\n\f\r ';
const BLANK_RUN = /[\t\n\f\r ]*/y;
/** A `|+` or `>+` header, after which blank lines at the end are data. */
const KEEP_HEADER = /(?:^|[ \t])[|>](?:\+\d?|\d\+)[ \t]*(?:#.*)?\r?$/m;

/**
 * Splits as Helm 4.2.0 does: at any line that starts with `---`, whatever follows on it, dropping the space around the
 * marker. The last document keeps its trailing space. Unlike in Helm, so does one that ends in a `|+` scalar.
 */
export function splitManifests(text: string): ManifestText[] {
  const documents: ManifestText[] = [];
  let line = 1;
  let counted = 0;
  let start = skip(LEADING_SPACE, text, 0);
  if (text.startsWith('---', start)) start = skip(BLANK_RUN, text, start + 3);
  while (start < text.length) {
    const marker = text.indexOf('\n---', start);
    const end = marker < 0 ? text.length : endBefore(text, start, marker);
    start = Math.min(skip(LEADING_SPACE, text, start), end);
    for (let at = text.indexOf('\n', counted); at >= 0 && at < start; at = text.indexOf('\n', at + 1)) line++;
    counted = start;
    documents.push({ text: text.slice(start, end), line });
    start = marker < 0 ? end : skip(BLANK_RUN, text, marker + 4);
  }
  return documents;
}

function endBefore(text: string, start: number, marker: number): number {
  let end = marker;
  while (end > start && BLANKS.includes(text.charAt(end - 1))) end--;
  return end < marker && endsInKeptScalar(text.slice(start, end)) ? marker + 1 : end;
}

/** Whether a `|+` header is less indented than every line after it. */
function endsInKeptScalar(document: string): boolean {
  if (!KEEP_HEADER.test(document)) return false;
  let least = Infinity;
  for (const line of document.split('\n').reverse()) {
    const indent = line.search(/\S/);
    if (indent < 0 || indent >= least) continue;
    if (KEEP_HEADER.test(line)) return true;
    least = indent;
  }
  return false;
}

function skip(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  pattern.test(text);
  return pattern.lastIndex;
}
