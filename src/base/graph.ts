/** What each node must wait for. */
export type Prerequisites<T> = (node: T) => Iterable<T>;

interface Countdown<T> {
  /** The nodes that wait for nothing. */
  first: T[];
  /** Marks a node done, and gives those that now wait for nothing more. */
  finish(node: T): T[];
}

function countdown<T>(nodes: readonly T[], prerequisites: Prerequisites<T>): Countdown<T> {
  const waitingFor = new Map<T, number>();
  const followers = new Map<T, T[]>(nodes.map((node) => [node, []]));
  for (const node of nodes) {
    const earlier = [...prerequisites(node)];
    waitingFor.set(node, earlier.length);
    for (const other of earlier) followers.get(other)?.push(node);
  }
  return {
    first: nodes.filter((node) => waitingFor.get(node) === 0),
    finish: (node) =>
      (followers.get(node) ?? []).filter((follower) => {
        const left = (waitingFor.get(follower) ?? 0) - 1;
        waitingFor.set(follower, left);
        return left === 0;
      }),
  };
}

/** The nodes in an order that respects their prerequisites. Those in or behind a cycle are left out. */
export function sortGraph<T>(nodes: readonly T[], prerequisites: Prerequisites<T>): T[] {
  const { first: sorted, finish } = countdown(nodes, prerequisites);
  for (const node of sorted) for (const next of finish(node)) sorted.push(next);
  return sorted;
}

/** A cycle, in which each node waits for the next and the last for the first; undefined if there is none. */
export function findCycle<T>(nodes: readonly T[], prerequisites: Prerequisites<T>): T[] | undefined {
  const sorted = new Set(sortGraph(nodes, prerequisites));
  const isStuck = (node: T): boolean => !sorted.has(node);
  const trail = new Set<T>();
  for (let node = nodes.find(isStuck); node !== undefined; node = [...prerequisites(node)].find(isStuck)) {
    if (trail.has(node)) return [...trail].slice([...trail].indexOf(node));
    trail.add(node);
  }
  return undefined;
}

/**
 * Runs each node as soon as its prerequisites are done. After a failure it starts no more, lets those that run
 * settle, and rejects with the first error.
 */
export function runGraph<T>(
  nodes: readonly T[],
  prerequisites: Prerequisites<T>,
  run: (node: T) => Promise<void>,
): Promise<void> {
  const { first, finish } = countdown(nodes, prerequisites);
  const errors: unknown[] = [];
  let running = 0;
  return new Promise((resolve, reject) => {
    function startAll(ready: readonly T[]): void {
      if (errors.length === 0) for (const node of ready) void start(node);
      if (running > 0) return;
      if (errors.length > 0) reject(errors[0]);
      else resolve();
    }
    async function start(node: T): Promise<void> {
      running++;
      await run(node).catch((error: unknown) => errors.push(error));
      running--;
      startAll(finish(node));
    }
    startAll(first);
  });
}
