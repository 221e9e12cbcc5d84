import type { OutputUnit } from '@cfworker/json-schema';

/** Keywords that only say that something below them failed. */
const CONTAINERS =
  /^(?:\$(?:ref|dynamicRef|recursiveRef)|allOf|if|(?:additional|pattern|unevaluated)?properties|(?:prefix|additional|unevaluated)?items)$/i;

/** A line for each rule that the values break. `keys` lead from the top of the values to those that were checked. */
export function describeViolations(violations: readonly OutputUnit[], keys: readonly string[]): string[] {
  const lines = violations
    .filter(({ keyword }) => !CONTAINERS.test(keyword))
    .map((violation) => `${pathOf(violation, keys) || '(top level)'}: ${problemOf(violation)}`);
  return [...new Set(lines)];
}

function pathOf({ instanceLocation }: OutputUnit, keys: readonly string[]): string {
  const steps = instanceLocation.split('/').slice(1);
  return [...keys, ...steps.map((step) => decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~'))].join(
    '.',
  );
}

function problemOf({ keyword, keywordLocation, error }: OutputUnit): string {
  if (keyword === 'false') return 'is not allowed';
  const problem = error
    .replace(
      /^Instance type "(.*)" is invalid\. Expected (.*)/,
      (_, got, want) => `got ${got}, want ${want.replaceAll('", "', ' or ').replaceAll('"', '')}`,
    )
    .replace(/^(String does not match) format "pattern:.*/s, '$1 pattern')
    .replace(/^(?:Instance|String|Array) /, '')
    .replace(/\.$/, '');
  return /\/(?:anyOf|oneOf)\/\d/.test(keywordLocation) ? `${problem} (in one of the alternatives)` : problem;
}
