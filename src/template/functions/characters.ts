import { bytesToString, isAscii, stringToBytes } from '../../base/go-string.ts';

/** Go's `unicode.IsSpace`, which differs from JavaScript's `\s` in U+0085 and U+FEFF. */
export function isSpace(character: string): boolean {
  return /[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/.test(character);
}

/** One character for each byte, so that lengths and positions are Go's. */
export function toByteString(text: string): string {
  return isAscii(text) ? text : stringToBytes(text).toString('latin1');
}

export function fromByteString(bytes: string): string {
  return isAscii(bytes) ? bytes : bytesToString(Buffer.from(bytes, 'latin1'));
}

// Go maps one character to one: `ß` has no upper case, and a final `Σ` is not special.

export function toUpper(text: string): string {
  if (isAscii(text)) return text.toUpperCase();
  return text.toWellFormed().replace(/\p{Changes_When_Uppercased}/gu, (character) => {
    // Raising only the base letter keeps the subscript of `ᾳ` a subscript.
    const forms = [
      character.toUpperCase(),
      character
        .normalize('NFD')
        .replace(/^./u, (base) => base.toUpperCase())
        .normalize(),
    ];
    return forms.find((form) => form.length === character.length) ?? character;
  });
}

export function toLower(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  return text
    .toWellFormed()
    .replace(/\p{Changes_When_Lowercased}/gu, (character) => character.toLowerCase().slice(0, character.length));
}

export function toTitle(character: string): string {
  if (!/\p{Changes_When_Titlecased}/u.test(character)) return character;
  // Each of these digraphs has a form with only its first letter in upper case.
  return [...'ǅǈǋǲ'].find((digraph) => toLower(digraph) === toLower(character)) ?? toUpper(character);
}
