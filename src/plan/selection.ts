import { DavitError } from '../base/errors.ts';
import { describeRef, groupKindOf } from '../base/object.ts';
import { compileGlob } from '../chart/files/glob.ts';
import type { Discovery } from '../kube/types.ts';
import { parseLabelSelector } from '../resource/label-selector.ts';
import { chartNameOf, type Resource } from '../resource/resource.ts';
import type { Intent } from './intent.ts';
import { referencedKeys } from './versions.ts';

/** Each filter is `KIND`, `KIND/NAME`, both with globs, or a label selector. */
export interface Filters {
  /** Deploy and prune only what matches one of these. */
  only?: readonly string[];
  /** Neither deploy nor prune what matches one of these. */
  skip?: readonly string[];
}

type Test = (resource: Resource) => boolean;
type Contents = Pick<Intent, 'wanted' | 'held'>;

function glob(pattern: string, filter: string): (name: string) => boolean {
  const test = pattern === '' ? undefined : compileGlob(pattern, 'path');
  if (test) return test;
  throw new DavitError('usage', `${JSON.stringify(filter)} is not a filter`, {
    hint: 'write KIND, KIND/NAME or a label selector such as app=web',
  });
}

/** A selector, or one `KIND[/NAME]` of a list. */
interface Term {
  text: string;
  test: Test;
  /** It spells out a kind that the cluster does not have. */
  isUnknownKind?: boolean;
}

function parseFilter(filter: string, discovery: Discovery): Term[] {
  if (/[=!(]/.test(filter)) {
    const matches = parseLabelSelector(filter);
    return [{ text: filter, test: ({ object }) => matches(object.metadata.labels) }];
  }
  return filter.split(',').map((term): Term => {
    const [type = '', ...rest] = term.trim().split('/');
    const [isKind, isName] = [glob(type.toLowerCase(), filter), glob(rest.length > 0 ? rest.join('/') : '*', filter)];
    const known = discovery.findByName(type);
    const test: Test = (resource) => {
      const { ref } = resource;
      const hasKind =
        isKind(ref.kind.toLowerCase()) || (known !== undefined && groupKindOf(known) === groupKindOf(ref));
      return hasKind && (isName(ref.name) || isName(chartNameOf(resource)));
    };
    return { text: term.trim(), test, isUnknownKind: !known && !/[*?[]/.test(type) };
  });
}

/** The versions that the selected objects refer to, and that were never deployed. */
function missingVersions({ wanted, held }: Contents, isSelected: Test): Resource[] {
  const heldKeys = new Set(held.map(({ key }) => key));
  const candidates = wanted.filter(
    (resource) => resource.policy.versioned && !heldKeys.has(resource.key) && !isSelected(resource),
  );
  if (candidates.length === 0) return [];
  const used = referencedKeys(wanted.filter(isSelected));
  return candidates.filter(({ key }) => used.has(key));
}

/** Tells which objects a run is about. An object that changes its labels is judged by the new ones. */
export function selectionOf(
  { only = [], skip = [] }: Filters,
  discovery: Discovery,
  contents: Contents,
  onWarning: (message: string) => void,
): Test {
  if (only.length + skip.length === 0) return () => true;
  const all = [...contents.wanted, ...contents.held];
  const newest = new Map(all.toReversed().map((resource) => [resource.key, resource]));
  const compile = (flag: string, filters: readonly string[]): Test => {
    const terms = filters.flatMap((filter) => parseFilter(filter, discovery));
    for (const { text, isUnknownKind } of terms.filter(({ test }) => !all.some(test))) {
      const message = `${flag} ${text} matches no object of the release`;
      // A misspelt --skip would deploy just what was to be left alone.
      if (flag === '--only' || isUnknownKind)
        throw new DavitError('usage', message, { hint: 'see the objects with davit render' });
      onWarning(message);
    }
    return (given) => terms.some(({ test }) => test(given.role === 'hook' ? given : (newest.get(given.key) ?? given)));
  };
  const [isIncluded, isExcluded] = [only.length > 0 ? compile('--only', only) : undefined, compile('--skip', skip)];
  const matches: Test = (resource) => (isIncluded?.(resource) ?? true) && !isExcluded(resource);

  // A workload names its configuration by the new hash, and cannot start without it.
  const needed = missingVersions(contents, matches);
  for (const resource of needed) {
    const subject = `${describeRef(resource.ref)} is a new version that the selected objects use`;
    if (isExcluded(resource))
      throw new DavitError('usage', `${subject}, so it cannot be skipped`, { hint: 'skip what uses it too' });
    onWarning(`${subject}, so it is deployed too`);
  }
  const neededKeys = new Set(needed.map(({ key }) => key));
  return (resource) => neededKeys.has(resource.key) || matches(resource);
}
