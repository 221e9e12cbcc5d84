import { DavitError } from '../base/errors.ts';
import { type Constraint, compareVersions, parseConstraint, parseVersion, satisfies } from '../base/semver/index.ts';
import type { ChartSourceOptions } from './types.ts';

export type VersionWish = Pick<ChartSourceOptions, 'version' | 'devel'>;

export function constraintFor({ version, devel }: VersionWish): Constraint {
  const constraint = parseConstraint(version || (devel ? '>0.0.0-0' : '*'));
  if (constraint) return constraint;
  throw new DavitError('usage', `${JSON.stringify(version)} is not a version or a version constraint`, {
    hint: 'write it like 1.2.3, ^1.2 or ">=1.2, <2"',
  });
}

/** Whether it names one version, such as `1.2.3`; `1.2` is a range. */
export function isExactVersion(version: string | undefined): version is string {
  return /^v?\d+\.\d+\.\d+/.test(version ?? '') && parseVersion(version ?? '') !== undefined;
}

/** Newest first, without the items whose version cannot be read. With a constraint, only those that satisfy it. */
export function newestFirst<T extends { version: string }>(items: readonly T[], constraint?: Constraint): T[] {
  return items
    .flatMap((item) => {
      const version = parseVersion(item.version);
      return version && (!constraint || satisfies(version, constraint)) ? [{ item, version }] : [];
    })
    .sort((a, b) => compareVersions(b.version, a.version))
    .map(({ item }) => item);
}

/** The version that is spelled as asked, or else the newest that fits. `advice` is added to the error's hint. */
export function chooseVersion<T extends { version: string }>(
  chart: string,
  items: readonly T[],
  wish: VersionWish,
  advice = '',
): T {
  const constraint = constraintFor(wish);
  const chosen = items.find(({ version }) => version === wish.version) ?? newestFirst(items, constraint)[0];
  if (chosen) return chosen;
  const newest = newestFirst(items)
    .slice(0, 5)
    .map(({ version }) => version);
  throw new DavitError('registry', `${chart} has no ${wish.version ? `version ${wish.version}` : 'stable version'}`, {
    details: newest.length > 0 ? [`the newest are ${newest.join(', ')}`] : [],
    hint: `${wish.version ? 'ask for another version' : 'add --devel for a pre-release'}${advice}`,
  });
}
