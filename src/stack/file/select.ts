import { listSome } from '../../base/collections.ts';
import { DavitError } from '../../base/errors.ts';
import { parseLabelSelector } from '../../resource/label-selector.ts';
import type { StackSelection } from '../types.ts';
import type { Entry, Stack } from './load.ts';

/** Everything that `next` leads to from those nodes, which are themselves included. */
export function reachable<T>(nodes: Iterable<T>, next: (node: T) => Iterable<T>): Set<T> {
  const found = new Set(nodes);
  for (const node of found) for (const other of next(node)) found.add(other);
  return found;
}

export function isInstalled({ settings }: Entry): boolean {
  return settings.get('installed') !== false;
}

function matching({ entries }: Stack, selectors: readonly string[]): Entry[] {
  const tests = selectors.map(parseLabelSelector);
  const matches = entries.filter(({ member: { name, namespace }, settings }) =>
    tests.some((test) => test({ ...settings.get('labels'), name, namespace })),
  );
  if (matches.length > 0) return matches;
  throw new DavitError('usage', `no release matches ${selectors.join(' or ')}`, {
    hint: `select by label, or as name=NAME: ${listSome(
      entries.map(({ member }) => member.name),
      20,
    )}`,
  });
}

function checkConfinement({ document }: Stack, selected: readonly Entry[], { confineTo = {} }: StackSelection): void {
  for (const key of ['namespace', 'context'] as const) {
    const wanted = confineTo[key];
    const stray = wanted && selected.find(({ member }) => (member[key] ?? wanted) !== wanted);
    if (!stray) continue;
    const message = `the file puts release ${stray.member.name} in ${key} ${stray.member[key]}, not in ${wanted}`;
    throw document.mistake(stray.settings.pathOf(key), message, {
      hint: key === 'context' ? 'drop --kube-context' : `drop -n, or select releases with -l namespace=${wanted}`,
    });
  }
}

/** The chosen releases. Each needs only chosen ones, in the same order as if all were chosen. */
export function select(stack: Stack, selection: StackSelection): Entry[] {
  const { selectors = [], includeNeeds } = selection;
  const matches = selectors.length > 0 ? matching(stack, selectors) : stack.entries;
  // Asking for what a release needs is no reason to uninstall something.
  const chosen = reachable(matches, (entry) =>
    includeNeeds && isInstalled(entry) ? entry.needs.filter(isInstalled) : [],
  );
  const selected = new Map(stack.entries.filter((entry) => chosen.has(entry)).map((entry) => [entry, { ...entry }]));
  for (const [entry, copy] of selected) {
    const passedThrough = (need: Entry): boolean => !chosen.has(need) || (isInstalled(entry) && !isInstalled(need));
    const needs = reachable(entry.needs, (need) => (passedThrough(need) ? need.needs : []));
    copy.needs = [...needs].flatMap((need) => selected.get(need) ?? []);
  }
  checkConfinement(stack, [...selected.values()], selection);
  return [...selected.values()];
}
