/** A semantic version, read as leniently as Helm reads one: `v1`, `1.2` and `1.02.0` all count. */
export interface Version {
  readonly major: bigint;
  readonly minor: bigint;
  readonly patch: bigint;
  /** Without its `-`; empty for a release. */
  readonly prerelease: string;
  /** Without its `+`. It plays no part in comparisons. */
  readonly metadata: string;
  /** The text as it was written. */
  readonly original: string;
}

const MAX_LENGTH = 256;
const MAX_NUMBER = 2n ** 64n - 1n;
const VERSION =
  /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-([\da-zA-Z-]+(?:\.[\da-zA-Z-]+)*))?(?:\+([\da-zA-Z-]+(?:\.[\da-zA-Z-]+)*))?$/;
const LEADING_ZERO = /(?:^|\.)0\d+(?:\.|$)/;

export function parseVersion(text: string): Version | undefined {
  const match = text.length <= MAX_LENGTH && VERSION.exec(text);
  if (!match) return undefined;
  const [, major = '0', minor = '0', patch = '0', prerelease = '', metadata = ''] = match;
  const numbers = { major: BigInt(major), minor: BigInt(minor), patch: BigInt(patch) };
  if (Object.values(numbers).some((number) => number > MAX_NUMBER) || LEADING_ZERO.test(prerelease)) return undefined;
  return { ...numbers, prerelease, metadata, original: text };
}

/** The full form, without a `v`: `1.2.0-rc.1+build`. */
export function formatVersion({ major, minor, patch, prerelease, metadata }: Version): string {
  return `${major}.${minor}.${patch}${prerelease && `-${prerelease}`}${metadata && `+${metadata}`}`;
}

/** -1, 0 or 1, by semantic version precedence. */
export function compareVersions(a: Version, b: Version): number {
  return (
    compare(a.major, b.major) ||
    compare(a.minor, b.minor) ||
    compare(a.patch, b.patch) ||
    comparePrereleases(a.prerelease, b.prerelease)
  );
}

function comparePrereleases(a: string, b: string): number {
  if (a === b) return 0;
  if (a === '' || b === '') return a === '' ? 1 : -1;
  const left = a.split('.');
  const right = b.split('.');
  for (const [index, part] of left.entries()) {
    const other = right[index];
    if (other === undefined) return 1;
    if (part !== other) return compareIdentifiers(part, other);
  }
  return -1;
}

function compareIdentifiers(a: string, b: string): number {
  if (isNumeric(a)) return isNumeric(b) ? compare(BigInt(a), BigInt(b)) : -1;
  return isNumeric(b) ? 1 : compare(a, b);
}

function isNumeric(identifier: string): boolean {
  return /^\d+$/.test(identifier) && BigInt(identifier) <= MAX_NUMBER;
}

function compare<T extends bigint | string>(a: T, b: T): number {
  return Number(a > b) - Number(a < b);
}
