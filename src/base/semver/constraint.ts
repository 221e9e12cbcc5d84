import { compareVersions, parseVersion, type Version } from './version.ts';

/** One comparison, such as `>=1.2`. */
interface Term {
  readonly operator: string;
  /** With zeros in place of wildcards and missing parts. */
  readonly bound: Version;
  /** How many of major, minor and patch were given as numbers. */
  readonly given: number;
}

/** A version range. It holds when every term of any one group does. */
export interface Constraint {
  readonly groups: readonly (readonly Term[])[];
}

const MAX_LENGTH = 512;
const MAX_GROUPS = 32;
const SPACE = '[\\t\\n\\f\\r ]';
const NUMBERS = 'v?([\\d|xX*]+(?:\\.[\\d|xX*]+){0,2})';
const LABEL = '[\\da-zA-Z-]+(?:\\.[\\da-zA-Z-]+)*';
const BOUND = `${NUMBERS}(-${LABEL})?(?:\\+${LABEL})?`;
const HYPHEN_RANGE = new RegExp(`${SPACE}*(${BOUND})${SPACE}+-${SPACE}+(${BOUND})${SPACE}*`, 'g');
const TERM = new RegExp(
  `${SPACE}*(?:(!=|>=|=>|<=|=<|~>|[=><~^])${SPACE}*)?${BOUND}(?:${SPACE}*$|${SPACE}*,(?!$)|${SPACE})`,
  'gy',
);

/** Reads a range by the rules that Helm uses (Masterminds/semver), which are not npm's. */
export function parseConstraint(text: string): Constraint | undefined {
  if (text.length > MAX_LENGTH) return undefined;
  const groups = text.replace(HYPHEN_RANGE, '>= $1, <= $4 ').split('||').map(parseGroup);
  return groups.length <= MAX_GROUPS && groups.every((group) => group !== undefined) ? { groups } : undefined;
}

function parseGroup(text: string): Term[] | undefined {
  const terms: Term[] = [];
  let read = 0;
  for (const [whole, operator = '=', numbers = '', prerelease = ''] of text.matchAll(TERM)) {
    const parts = numbers.split('.');
    const wildcard = parts.findIndex((part) => /^[xX*]$/.test(part));
    const given = wildcard < 0 ? parts.length : wildcard;
    const bound = parseVersion((parts.slice(0, given).join('.') || '0') + prerelease);
    if (!bound) return undefined;
    terms.push({ operator, bound, given });
    read += whole.length;
  }
  return terms.length > 0 && read === text.length ? terms : undefined;
}

/** A prerelease satisfies only a group that names a prerelease itself, such as `>=1.19-0`. */
export function satisfies(version: Version, constraint: Constraint): boolean {
  return constraint.groups.some(
    (terms) =>
      (version.prerelease === '' || terms.some((term) => term.bound.prerelease !== '')) &&
      terms.every((term) => holds(version, term)),
  );
}

function holds(version: Version, term: Term): boolean {
  const { operator, bound, given } = term;
  const order = compareVersions(version, bound);
  const sameMajor = version.major === bound.major;
  const sameMinor = sameMajor && version.minor === bound.minor;
  // For `1` or `1.2`: whether the version is one of those that the bound stands for.
  const covered = (given === 1 && sameMajor) || (given === 2 && sameMinor);
  switch (operator) {
    case '<':
      return order < 0;
    case '>=':
    case '=>':
      return order >= 0;
    case '>':
      return order > 0 && !covered;
    case '<=':
    case '=<':
      return order <= 0 || covered || (given === 0 && sameMinor);
    case '!=':
      return covered ? given === 2 && version.prerelease !== bound.prerelease : order !== 0;
    case '^':
      if (order < 0) return false;
      if (bound.major > 0n || given === 1) return sameMajor;
      return sameMinor && (bound.minor > 0n || given === 2 || version.patch === bound.patch);
    default:
      if (operator === '=' && given === 3) return order === 0;
      return order >= 0 && (isUnbounded(term) || (given === 1 ? sameMajor : sameMinor));
  }
}

/** `*` and `~0.0.0` take any version. */
function isUnbounded({ bound, given }: Term): boolean {
  return given === 0 || (given === 3 && bound.major + bound.minor + bound.patch === 0n);
}
