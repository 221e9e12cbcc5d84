import fc from 'fast-check';

const joined = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: 'max' }).map((parts) => parts.join(''));

const WORDS = 'y n yes No ON off true False null ~ .inf -.inf .nan << = --- ... 2024-01-02 2024-02-30 12:30 a b'.split(
  ' ',
);

export const numberLike = joined(
  [...'0123456789', ...'0019_.-+e', '0x', '0o', '0b', 'F', ':', '9223372036854775807'],
  5,
);

export const anyString = fc.oneof(
  fc.constantFrom(...WORDS, '2001-12-14t21:59:43.10-05:00', '2001-12-14 21:59:43', '2001-1-2T3:4:5Z'),
  numberLike,
  joined([...'ab  \n\n-:#?\'"\\,[{*&!|>%@`\t\ré日😀\xa0\ufeff\u2028\x85\x1b\x7f'], 5),
  joined(['word ', 'word ', 'a longer run of words ', ' ', 'x'.repeat(30), 'é', "'", ': '], 24),
  joined(['some words ', 'some more words ', ' ', '\t', '\n', '"', '😀'], 24),
);

const key = fc.oneof(joined([...'aAbZ_-.0019é'], 4), anyString);

export const anyData = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      anyString,
      anyString,
      fc.constantFrom(null, true, false),
      fc.integer(),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
    ),
    fc.array(tie('data'), { maxLength: 3 }),
    // go-yaml's order of keys has cycles, such as a1b < a2 < a10 < a1b, so three keys may come out in any order.
    fc.dictionary(key, tie('data'), { maxKeys: 2, noNullPrototype: true }),
  ),
})).data;

const VALUES = [
  ...[
    '',
    '',
    '',
    '',
    'a',
    'b c',
    '1',
    'yes',
    '~',
    '-1',
    'a:b',
    'a#b',
    'a # c',
    '# c',
    '-a',
    'http://x/y?z',
    '"a"',
    "'a'",
  ],
  ...[
    '"a\\n\\u00e9\\"b"',
    "'it''s'",
    '"a',
    'b"',
    "'a",
    "b'",
    '"a\\',
    '[]',
    '{}',
    '[a, 1]',
    '{a: b, "c":1}',
    '[',
    ']',
    'a,',
  ],
  ...[
    '|',
    '|',
    '|-',
    '|+',
    '>',
    '>-',
    '>+',
    '|2',
    '| # c',
    '&x',
    '&x 1',
    '&x {a: 1}',
    '*x',
    '!!str 1',
    '!t a',
    '{{a}}',
    ' ',
  ],
];
const line = fc
  .tuple(
    fc.constantFrom('', '', '', ' ', '  ', '  ', '  ', '    '),
    fc.constantFrom(
      '',
      '',
      '',
      'a: ',
      'b: ',
      'a:',
      'c:',
      '"k": ',
      'y: ',
      '1.0: ',
      '<<: ',
      '- ',
      '- ',
      '-',
      '- a: ',
      '- - ',
    ),
    fc.constantFrom(...VALUES),
  )
  .map((parts) => parts.join(''));

/** Lines as people write them, in any order, so that about a third of the texts are valid. */
export const yamlLines = fc
  .tuple(fc.array(line, { minLength: 1, maxLength: 4 }), fc.constantFrom('', '\n', '\n\n'))
  .map(([lines, end]) => `top:${lines.map((text) => `\n${text}`).join('')}${end}`);

/** Any run of YAML's tokens. */
export const yamlSoup = joined(
  [
    ...'ab1  \n\n\n\t:-?,[]{}#"\'\\|>+%@',
    ': ',
    ': ',
    '- ',
    '? ',
    '\n  ',
    '\n  ',
    '&x ',
    '*x',
    '!t ',
    '<<',
    '---',
    '...',
    'k: ',
  ],
  10,
);
