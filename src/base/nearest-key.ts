const MAX_COMPARED_LENGTH = 100;

/** The key that `typed` most likely is a slip for, if any is close. */
export function nearestKey(typed: string, keys: readonly string[]): string | undefined {
  let nearest: string | undefined;
  let least = Math.max(2, typed.length / 3) + 1;
  for (const key of typed.length > MAX_COMPARED_LENGTH ? [] : keys) {
    if (Math.abs(key.length - typed.length) >= least) continue;
    const distance = editDistance(typed.toLowerCase(), key.toLowerCase());
    if (distance < least && distance < typed.length) [nearest, least] = [key, distance];
  }
  return nearest;
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let row = 1; row <= a.length; row++) {
    const costs = [row];
    for (let column = 1; column <= b.length; column++) {
      const replace = (above[column - 1] ?? 0) + (a[row - 1] === b[column - 1] ? 0 : 1);
      costs.push(Math.min(replace, (above[column] ?? 0) + 1, (costs[column - 1] ?? 0) + 1));
    }
    above = costs;
  }
  return above[b.length] ?? 0;
}
