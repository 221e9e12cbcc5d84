import { isUtf8 } from 'node:buffer';
import type { KubeObject } from '../base/object.ts';
import { sensitiveValuesOf } from './mask.ts';
import { containersOf, podSpecOf } from './pod-spec.ts';
import { createRedactor, MASK, type Redact, SHORTEST_SEARCHED, secretValuesOf } from './redact.ts';
import type { Resource } from './resource.ts';

const BASE64 = /[A-Za-z0-9+/]{4,}={0,2}/g;

/** The values of Secrets, and those that annotations call sensitive. */
export function secretsIn(resources: readonly Resource[]): string[] {
  return resources.flatMap(({ object, policy }) => [
    ...secretValuesOf(object),
    ...(policy.sensitive || policy.sensitivePaths.length > 0 ? sensitiveValuesOf(object) : []),
  ]);
}

/** Finds the short values where they stand by themselves, and not within a name or a number. */
function scalarPattern(decrypted: readonly string[]): RegExp | undefined {
  const short = decrypted.map((value) => value.trim()).filter((value) => value && value.length < SHORTEST_SEARCHED);
  if (short.length === 0) return undefined;
  const longestFirst = [...new Set(short)].sort((a, b) => b.length - a.length);
  const choices = longestFirst.map((value) => value.replace(/[^\w\s]/g, '\\$&')).join('|');
  return new RegExp(`(?<![\\w.-])(?:${choices})(?![\\w-]|\\.\\w)`, 'g');
}

/**
 * Hides decrypted values in a whole document. Besides the plain forms, that takes a short one that stands by
 * itself, and one that is encoded with other text, as the password in a Secret's connection string is.
 */
export function documentRedactor(decrypted: readonly string[]): Redact {
  if (decrypted.length === 0) return (text) => text;
  const redact = createRedactor({ stored: [], decrypted });
  const alone = scalarPattern(decrypted);
  const redactPlain: Redact = (text) => (alone ? redact(text).replace(alone, MASK) : redact(text));
  const redactEncoded: Redact = (encoded) => {
    const bytes = Buffer.from(encoded, 'base64');
    // Most words can be read as base64, but do not give text.
    if (encoded.length % 4 !== 0 || !isUtf8(bytes)) return encoded;
    const decoded = bytes.toString();
    return redactPlain(decoded) === decoded ? encoded : MASK;
  };
  return (text) => redactPlain(text.replace(BASE64, redactEncoded));
}

/** Hides the secrets of a release, and of the `live` objects that it is compared with. */
export function releaseRedactor(
  resources: readonly Resource[],
  decrypted: readonly string[],
  live: readonly KubeObject[] = [],
): Redact {
  const containers = resources.flatMap(({ object }) => containersOf(podSpecOf(object)));
  const imageNames = new Set(containers.map(({ image }) => String(image).replace(/:[^/]*$/, '')));
  const redactStored = createRedactor({
    stored: [...secretsIn(resources), ...live.flatMap(secretValuesOf)],
    decrypted,
    public: [...resources.map(({ key }) => key), ...imageNames].join(' '),
  });
  const redactDecrypted = documentRedactor(decrypted);
  return (text) => redactDecrypted(redactStored(text));
}
