import { messageOf } from '../base/errors.ts';
import { type Redact, redactError, SHORTEST_SEARCHED } from '../resource/redact.ts';
import { documentRedactor } from '../resource/redactors.ts';
import { unquote } from '../template/syntax/constants.ts';

/** The engine and Go's functions use the first, regular expressions the second, and JavaScript the third. */
const QUOTATIONS = [/(?<!\\)"(?:[^"\\]|\\.)*"/gs, /`.*`/gs, /(?<!\w)'.*'/gs];
/** No error cuts a name shorter than this. */
const TELLING_START = 32;

/**
 * Gives what hides decrypted values in the failure with a given message. A parser quotes only the part of its input
 * that it stopped at, and Go has escapes of its own, so the quotations that come from such a value are hidden too.
 */
export function failureRedactor(secrets: readonly string[]): (message: string) => Redact {
  const redactWhole = documentRedactor(secrets);
  const revealsSecret = (text: string): boolean =>
    secrets.some(
      (secret) =>
        (text.length > 1 && secret.includes(text)) ||
        (secret.length >= SHORTEST_SEARCHED && text.includes(secret.slice(0, TELLING_START))),
    );
  return (message) => {
    if (secrets.length === 0) return redactWhole;
    const shown = redactWhole(message);
    const parts = QUOTATIONS.flatMap((pattern) => shown.match(pattern) ?? [])
      .filter((quoted) => revealsSecret(quoted.slice(1, -1)) || revealsSecret(unquote(quoted) ?? ''))
      .map((quoted) => quoted.slice(1, -1));
    const redactParts = documentRedactor(parts);
    return (text) => redactParts(redactWhole(text));
  };
}

/** An error from rendering, without the decrypted values that it quotes in whole or in part. */
export function redactFailure(error: unknown, secrets: readonly string[]): unknown {
  return redactError(error, failureRedactor(secrets)(messageOf(error)));
}
