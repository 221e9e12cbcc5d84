export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The first item for each key. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first as T);
}

/** Computes each key's value once. Past `most` keys, it starts afresh. */
export function memoize<K, V>(compute: (key: K) => V, most: number = Infinity): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => {
    if (known.has(key)) return known.get(key) as V;
    if (known.size >= most) known.clear();
    known.set(key, compute(key));
    return known.get(key) as V;
  };
}

export function once<V>(compute: () => V): () => V {
  const memoized = memoize<void, V>(compute);
  return () => memoized();
}

/** The first few items, and a count of the rest. */
export function listSome(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
