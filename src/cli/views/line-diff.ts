/** A line that stays, goes or comes. */
export type Edit = [sign: ' ' | '-' | '+', line: string];

/** The cost of the shortest diff grows with the square of this. */
const MOST_EDITS = 500;

function all(sign: Edit[0], lines: readonly string[]): Edit[] {
  return lines.map((line) => [sign, line]);
}

function shortestEdits(old: string[], current: string[]): Edit[] | undefined {
  if (old.length === 0 || current.length === 0) return [...all('-', old), ...all('+', current)];
  const { diffArrays } = require('diff') as typeof import('diff');
  const parts = diffArrays(old, current, { maxEditLength: MOST_EDITS });
  return parts?.flatMap(({ added, removed, value }) => all(added ? '+' : removed ? '-' : ' ', value));
}

function positionsOfUnique(lines: readonly string[]): Map<string, number> {
  const positions = new Map<string, number>();
  lines.forEach((line, index) => void positions.set(line, positions.has(line) ? -1 : index));
  return positions;
}

/** Compares piece by piece, between the lines that occur once on each side. */
function anchoredEdits(old: string[], current: string[]): Edit[] {
  const [inOld, inCurrent] = [positionsOfUnique(old), positionsOfUnique(current)];
  const pieces: Edit[][] = [];
  let [from, to] = [0, 0];
  const addGap = (oldEnd: number, currentEnd: number): void => {
    const [gone, come] = [old.slice(from, oldEnd), current.slice(to, currentEnd)];
    pieces.push(shortestEdits(gone, come) ?? [...all('-', gone), ...all('+', come)]);
  };
  old.forEach((line, index) => {
    const counterpart = inCurrent.get(line) ?? -1;
    // A line that has moved far would make all that it jumps over seem new.
    if (inOld.get(line) !== index || counterpart < to || counterpart - to > index - from + MOST_EDITS * 4) return;
    addGap(index, counterpart);
    pieces.push([[' ', line]]);
    [from, to] = [index + 1, counterpart + 1];
  });
  addGap(old.length, current.length);
  return pieces.flat();
}

export function editsBetween(old: string[], current: string[]): Edit[] {
  return shortestEdits(old, current) ?? anchoredEdits(old, current);
}
