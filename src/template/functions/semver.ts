import { memoize } from '../../base/collections.ts';
import {
  compareVersions,
  formatVersion,
  parseConstraint,
  parseVersion,
  satisfies,
  type Version,
} from '../../base/semver/index.ts';
import { type GoFunction, GoInt, GoObject } from '../../base/value.ts';
import { quote } from '../fmt/index.ts';
import { type FunctionTable, fixed } from './define.ts';

const POINTER = '*semver.Version';
const CACHE_SIZE = 100;

// Charts compare the cluster's version with the same few ranges in file after file.
const constraintOf = memoize(parseConstraint, CACHE_SIZE);
const versionOf = memoize(parseVersion, CACHE_SIZE);

export const SEMVER_FUNCTIONS: FunctionTable = {
  semver: fixed(['string'], (text: string): GoVersion => new GoVersion(needVersion(text), POINTER)),
  semverCompare: fixed(['string', 'string'], (range: string, text: string): boolean => {
    const constraint = constraintOf(range);
    if (!constraint) throw new Error(`improper constraint: ${quote(range)}`);
    return satisfies(needVersion(text), constraint);
  }),
};

function needVersion(text: string): Version {
  const version = versionOf(text);
  if (!version) throw new Error(`invalid semantic version: ${quote(text)}`);
  return version;
}

class GoVersion extends GoObject {
  readonly goType: string;
  readonly kind: string;
  private readonly version: Version;

  constructor(version: Version, goType: string) {
    super();
    this.version = version;
    this.goType = goType;
    this.kind = goType === POINTER ? 'ptr' : 'struct';
  }

  member(name: string): GoFunction | undefined {
    const { major, minor, patch, prerelease, metadata, original } = this.version;
    const release = { prerelease: '', metadata: '' };
    switch (name) {
      case 'Major':
        return fixed([], (): GoInt => new GoInt(major, 'uint64'));
      case 'Minor':
        return fixed([], (): GoInt => new GoInt(minor, 'uint64'));
      case 'Patch':
        return fixed([], (): GoInt => new GoInt(patch, 'uint64'));
      case 'Prerelease':
        return fixed([], (): string => prerelease);
      case 'Metadata':
        return fixed([], (): string => metadata);
      case 'String':
        return fixed([], (): string => this.toText());
      case 'IncMajor':
        return fixed([], (): GoVersion => this.with({ ...release, major: major + 1n, minor: 0n, patch: 0n }));
      case 'IncMinor':
        return fixed([], (): GoVersion => this.with({ ...release, minor: minor + 1n, patch: 0n }));
      case 'IncPatch':
        return fixed([], (): GoVersion => this.with({ ...release, patch: prerelease ? patch : patch + 1n }));
      case 'SetPrerelease':
        return fixed(['string'], (text: string): GoVersion => this.with({ prerelease: text }));
      case 'SetMetadata':
        return fixed(['string'], (text: string): GoVersion => this.with({ metadata: text }));
    }
    if (this.goType !== POINTER) return undefined;
    return name === 'Original' ? fixed([], (): string => original) : this.comparison(name);
  }

  toText(): string {
    return formatVersion(this.version);
  }

  toData(): string {
    return this.toText();
  }

  private comparison(name: string): GoFunction | undefined {
    const wanted = COMPARISONS.get(name);
    if (!wanted && name !== 'Compare') return undefined;
    return fixed([{ goType: POINTER }], (other: GoVersion): boolean | GoInt => {
      const order = compareVersions(this.version, other.version);
      return wanted ? wanted.includes(order) : new GoInt(order);
    });
  }

  private with(changes: Partial<Version>): GoVersion {
    const wanted = { ...this.version, ...changes };
    const version = needVersion(formatVersion(wanted));
    if (version.prerelease !== wanted.prerelease) throw new Error('invalid prerelease string');
    return new GoVersion(version, 'semver.Version');
  }
}

const COMPARISONS = new Map([
  ['LessThan', [-1]],
  ['LessThanEqual', [-1, 0]],
  ['Equal', [0]],
  ['GreaterThanEqual', [0, 1]],
  ['GreaterThan', [1]],
]);
