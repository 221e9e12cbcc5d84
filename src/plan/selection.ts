import { DavitError } from '../base/errors.ts';
import { groupKindOf } from '../base/object.ts';
import { compileGlob } from '../chart/files/glob.ts';
import type { Discovery } from '../kube/types.ts';
import { parseLabelSelector } from '../resource/label-selector.ts';
import { chartNameOf, type Resource } from '../resource/resource.ts';

/** Each filter is `KIND`, `KIND/NAME`, both with globs, or a label selector. */
export interface Filters {
  /** Deploy and prune only what matches one of these. */
  only?: readonly string[];
  /** Neither deploy nor prune what matches one of these. */
  skip?: readonly string[];
}

type Test = (resource: Resource) => boolean;

function glob(pattern: string, filter: string): (name: string) => boolean {
  const test = pattern === '' ? undefined : compileGlob(pattern, 'path');
  if (test) return test;
  throw new DavitError('usage', `${JSON.stringify(filter)} is not a filter`, {
    hint: 'write KIND, KIND/NAME or a label selector such as app=web',
  });
}

function parseFilter(filter: string, discovery: Discovery): Test {
  if (/[=!(]/.test(filter)) {
    const matches = parseLabelSelector(filter);
    return ({ object }) => matches(object.metadata.labels);
  }
  const tests = filter.split(',').map((term): Test => {
    const [type = '', ...rest] = term.trim().split('/');
    const [isKind, isName] = [glob(type.toLowerCase(), filter), glob(rest.length > 0 ? rest.join('/') : '*', filter)];
    const known = discovery.findByName(type);
    return (resource) => {
      const { ref } = resource;
      const hasKind =
        isKind(ref.kind.toLowerCase()) || (known !== undefined && groupKindOf(known) === groupKindOf(ref));
      return hasKind && (isName(ref.name) || isName(chartNameOf(resource)));
    };
  });
  return (resource) => tests.some((test) => test(resource));
}

/** Tells which objects a run is about. An object that changes its labels is judged by the new ones. */
export function selectionOf(
  { only = [], skip = [] }: Filters,
  discovery: Discovery,
  resources: { wanted: readonly Resource[]; held: readonly Resource[] },
  onWarning: (message: string) => void,
): Test {
  if (only.length + skip.length === 0) return () => true;
  const all = [...resources.wanted, ...resources.held];
  const compile = (flag: string, filters: readonly string[]): Test[] =>
    filters.map((filter) => {
      const test = parseFilter(filter, discovery);
      if (all.some(test)) return test;
      const message = `${flag} ${filter} matches no object of the release`;
      if (flag === '--only') throw new DavitError('usage', message, { hint: 'see the objects with davit render' });
      onWarning(message);
      return test;
    });
  const [included, excluded] = [compile('--only', only), compile('--skip', skip)];
  const newest = new Map(all.toReversed().map((resource) => [resource.key, resource]));
  return (given) => {
    const resource = given.role === 'hook' ? given : (newest.get(given.key) ?? given);
    return (
      (included.length === 0 || included.some((test) => test(resource))) && !excluded.some((test) => test(resource))
    );
  };
}
