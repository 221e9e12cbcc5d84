import fc from 'fast-check';

// Each arbitrary here gives template source.

export const oneOf = (...choices) => fc.constantFrom(...choices);
export const words = (text) => oneOf(...text.trim().split(/\s+/));

/** Text made of up to `most` of those pieces. */
export const mix = (pieces, most = 6, least = 0) =>
  fc.array(pieces, { minLength: least, maxLength: most, size: 'max' }).map((chosen) => chosen.join(''));

/** Fills each hole of a template literal from its arbitrary. */
export const source = (parts, ...holes) => fc.tuple(...holes).map((filled) => String.raw({ raw: parts }, ...filled));

/** A Go string literal. A lone surrogate stands for a byte that is not UTF-8. */
export const quoted = (arbitrary) => arbitrary.map((text) => JSON.stringify(text).replace(/\\udc([89a-f].)/g, '\\x$1'));

/** Usually left as it is; otherwise with one piece put in, taken out or swapped. */
export const damaged = (arbitrary, pieces) =>
  fc.oneof(
    arbitrary,
    fc.tuple(arbitrary, fc.nat(), fc.nat(1), fc.oneof(oneOf(''), pieces)).map(([text, position, cut, piece]) => {
      const characters = [...text];
      characters.splice(position % (characters.length + 1), cut, piece);
      return characters.join('');
    }),
  );

export const textPiece = fc.oneof(
  words('a b ab foo Bar HTTP X 1 20 - _ . / , : " \\ $ % < & \''),
  words('a b ab foo Bar HTTP X 1 20 - _'),
  oneOf(' ', ' ', '  ', '\n', '\t', '\r'),
  oneOf('é', 'É', 'ß', 'à', 'Σ', 'İ', 'ǆ', 'ᾳ', '世', '😀', '\u00a0', '\u2028', '\x85', '\x01', '\x7f', '\udcff'),
);
export const text = quoted(fc.oneof(mix(textPiece, 2), mix(textPiece, 10)));
export const smallInt = fc.oneof(fc.integer({ min: -3, max: 12 }), fc.nat(3)).map(String);

const numberText = damaged(
  words(`0 7 -12 +3 007 089 0x1F 0b11 0o17 1_000 1.0 1.50 2.00 .5 5. 1e3 1E-2 0x1p4 0x1.8p-1 inf -Infinity NaN 1e999
    9223372036854775807 9223372036854775808 -9223372036854775808 99999999999999999999`),
  words('0 _ . - e x 9'),
);
export const number = fc.oneof(
  smallInt,
  words('0.0 0.1 0.2 1.5 -2.5 2.675 3.0 1e6 1234567.0 1e21 1e-7 1e19 -0.5 1048576 9223372036854775807'),
  fc.integer({ min: -99999, max: 99999 }).map((value) => (value / 1000).toFixed(3)),
  source`(int64 ${smallInt})`,
  quoted(numberText),
);

const key = quoted(oneOf('a', 'b', 'c', 'a', 'b', '', '__proto__', 'x y', 'é'));
const scalar = fc.oneof(words('nil true false 0 1 1.0 "" "a" "1"'), number, text);
const spaced = (item, most) => mix(source` ${item}`, most);

export const { value, list, dict } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3, depthSize: 'large' }, scalar, tie('list'), tie('dict')),
  list: fc.oneof(
    { weight: 6, arbitrary: source`(list${spaced(tie('value'), 4)})` },
    oneOf('(splitList "," "b,a,,b")', '(until 3)', '(rest list)', '(list 1 1 1.0 "1" (list 1) (list 1) nil nil)'),
  ),
  dict: fc.oneof(
    { weight: 12, arbitrary: source`(dict${spaced(source`${key} ${tie('value')}`, 4)})` },
    oneOf('(fromJson "null")', '(dict "a" (dict "b" (dict "c" 1)))'),
  ),
}));
export { key };

/** Also the types that only some function can make. */
export const anything = fc.oneof(
  { weight: 8, arbitrary: value },
  oneOf(
    '(split "," "a,b")',
    '(semver "v1.2.3-rc.1")',
    '(semver "1.2.3").Minor',
    '(toDate "2006-01-02" "2024-02-29").UTC',
    '(toDate "2006-01-02" "2024-02-29").Month',
  ),
);
