const ZERO = 48;

function isDigit(code: number): boolean {
  return code >= ZERO && code <= 57;
}

function isLetter(code: number): boolean {
  return code < 128 ? (code | 32) >= 97 && (code | 32) <= 122 : /\p{L}/u.test(String.fromCodePoint(code));
}

/** go-yaml's order: signs before letters, and runs of digits by value. In v3, a letter that follows a digit leads. */
export function compareKeys(a: string, b: string, version: 2 | 3): number {
  let at = 0;
  while (at < a.length && a.codePointAt(at) === b.codePointAt(at)) at++;
  const left = a.codePointAt(at);
  const right = b.codePointAt(at);
  if (left === undefined || right === undefined) return a.length - b.length;

  const leftIsLetter = isLetter(left);
  const rightIsLetter = isLetter(right);
  if (leftIsLetter && rightIsLetter) return left - right;
  if (leftIsLetter || rightIsLetter) {
    return leftIsLetter === (version === 3 && isDigit(a.charCodeAt(at - 1))) ? -1 : 1;
  }

  let before = at - 1;
  while (a.charCodeAt(before) === ZERO) before--;
  // Zeros are not leading ones if another digit came before them.
  const lead = (left === ZERO || right === ZERO) && isDigit(a.charCodeAt(before)) ? '1' : '0';
  const leftDigits = digitsAt(a, at);
  const rightDigits = digitsAt(b, at);
  const difference = BigInt.asIntN(64, BigInt(lead + leftDigits)) - BigInt.asIntN(64, BigInt(lead + rightDigits));
  return Number(difference) || leftDigits.length - rightDigits.length || left - right;
}

function digitsAt(text: string, start: number): string {
  let end = start;
  while (isDigit(text.charCodeAt(end))) end++;
  return text.slice(start, end);
}
