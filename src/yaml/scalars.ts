/** An integer is a `bigint` and a float a `number`, as go-yaml tells them apart. */
export type Scalar = null | boolean | bigint | number | string;

const WORD =
  /^(?:(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)|(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)|~|null|Null|NULL|)$/;
const NOT_A_STRING =
  /^(?:[-+.\d]|(?:[yYnN~]|yes|Yes|YES|[tT]rue|TRUE|[oO](?:n|ff)|ON|OFF|[nN](?:o|ull)|NO|NULL|[fF]alse|FALSE)?$)/;
const SMALL_INTEGER = /^(?:0|[1-9]\d{0,17})$/;
const INTEGER = /^([-+]?)(?:(0[xX][\da-fA-F]+|0[oO][0-7]+|0[bB][01]+|[1-9]\d*)|(0[0-7]*))$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
const FRACTION = /^\.\d+(?:_\d+)*(?:[eE][-+]?\d+(?:_\d+)*)?$/;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:[Tt](\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(?:Z|[-+](?:[01]\d|2[0-4]):[0-5]\d)| +(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?)?$/;

/** What go-yaml v2 makes of an unquoted scalar. A date stays a string. */
export function resolvePlain(text: string): Scalar {
  if (!NOT_A_STRING.test(text)) return text;
  if (text === 'true' || text === 'false') return text === 'true';
  if (SMALL_INTEGER.test(text)) return BigInt(text);
  const word = WORD.exec(text);
  if (word) return word[1] ? true : word[2] ? false : null;
  return resolveNumber(text) ?? text;
}

function resolveNumber(text: string): bigint | number | undefined {
  if (/^[-+]?\.(?:inf|Inf|INF)$/.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  if (/^\.(?:nan|NaN|NAN)$/.test(text)) return Number.NaN;
  if (text[0] === '.' && !FRACTION.test(text)) return undefined;
  const digits = text.replaceAll('_', '').replace(/^0b([-+])/, '$10b');
  const integer = INTEGER.exec(digits);
  if (integer && digits.length < 1000) {
    const [, sign, prefixed, octal] = integer;
    const size = BigInt(prefixed ?? `0o${octal}`);
    if (sign === '-' ? size <= 2n ** 63n : size < (sign ? 2n ** 63n : 2n ** 64n)) return sign === '-' ? -size : size;
  }
  return FLOAT.test(digits) && Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

/** Whether go-yaml takes the text for a date or a time. */
export function isTimestamp(text: string): boolean {
  // The first test spares most runs compiling the second.
  const parts = /^\d{4}-/.test(text) && TIMESTAMP.exec(text)?.slice(1).filter(Boolean).map(Number);
  if (!parts) return false;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = parts;
  // The calendar repeats every 400 years, and Date.UTC misreads the years below 100.
  const date = new Date(Date.UTC(2000 + (year % 400), month - 1, day));
  return date.getUTCMonth() === month - 1 && hour < 24 && minute < 60 && second < 60;
}

/** A float as go-yaml writes it: Go's shortest `%g`. */
export function formatFloat(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? '.nan' : value > 0 ? '.inf' : '-.inf';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const size = Math.abs(value);
  return size >= 1e-4 && size < 1e6 ? String(value) : value.toExponential().replace(/(?<=e[-+])\d$/, '0$&');
}

/** The JSON key that Helm makes of a scalar, if it makes one. A float is cut to 32 bits. */
export function keyText(key: Scalar): string | undefined {
  if (key === null || (typeof key === 'bigint' && key >= 2n ** 63n)) return undefined;
  if (typeof key !== 'number') return String(key);
  const single = Math.fround(key);
  if (single === 0 || !Number.isFinite(single)) return formatFloat(single);
  let precision = 1;
  while (Math.fround(Number(single.toPrecision(precision))) !== single) precision++;
  return formatFloat(Number(single.toPrecision(precision)));
}
