import fc from 'fast-check';
import {
  anything,
  damaged,
  dict,
  key,
  list,
  mix,
  number,
  oneOf,
  quoted,
  smallInt,
  source,
  text,
  textPiece,
  value,
  words,
} from './arguments.ts';

const versionPiece = words('. - + v 0 x * a ,');
const numbers = (part) => fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('.'));
const suffix = oneOf('', '', '', '', '-0', '-a', '-a.2', '-a.10', '-a.b', '-01', '+b', '-a+b.1');
const plainVersion = source`${oneOf('', '', 'v')}${numbers(words('0 0 1 1 2 02'))}${suffix}`;
const bound = source`${oneOf('', '', 'v')}${numbers(words('0 0 0 1 1 2 x *'))}${suffix}`;
const term = source`${oneOf('', ...'= != > < >= => <= =< ~ ~> ^'.split(' '))}${oneOf('', '', ' ')}${bound}`;
export const versionText = fc.oneof(plainVersion, damaged(plainVersion, versionPiece));
export const rangeText = fc.oneof(
  term,
  damaged(source`${term}${oneOf(' ', ',', ' , ', '||', ' || ')}${term}`, fc.oneof(versionPiece, oneOf(' ', '|'))),
  source`${bound} - ${bound}`,
);
const version = source`(semver ${quoted(plainVersion)})`;

const character = words(
  String.raw`a b a b . \. \d \w \s \S \W [ab] [^a] [a-c.] [\w-] [\w-.] [0-9-b] [-a] [^\s] - / \/ é \pL [[:alpha:]]`,
);
const repeat = oneOf('', '', '', '*', '+', '?', '*?', '+?', '??', '{2}', '{1,2}', '{0,}');
export const { patternText } = fc.letrec((tie) => ({
  patternText: mix(
    fc.oneof(
      { maxDepth: 2 },
      { weight: 8, arbitrary: source`${character}${repeat}` },
      { weight: 2, arbitrary: words(String.raw`^ $ | | \b (\.[ab]+)* (?i) (?m) (?s) \z`) },
      { weight: 2, arbitrary: source`(${oneOf('', '', '?:', '?P<n>')}${tie('patternText')})${repeat}` },
    ),
    3,
  ),
}));
const pattern = quoted(fc.oneof(patternText, damaged(patternText, words('( ) [ ] { } * \\ - ^'))));
export const subjectText = mix(oneOf('a', 'a', 'b', 'ab', 'A', '.', '-', '/', '1', ' ', '\n', 'é', '😀'), 8);
const subject = quoted(subjectText);
const replacement = quoted(mix(oneOf('-', 'x', '$', '$1', '$0', '$2', '$n', '$01', '$$', '{', '}', '$\x7b1}'), 3));

const zone = quoted(words('UTC Local Europe/Berlin America/New_York Australia/Lord_Howe Asia/Kolkata Nowhere ../x'));
const seconds = fc.integer({ min: -3e9, max: 9e9 }).map(String);
const element = words(`2006 06 01 1 Jan January 02 2 _2 __2 002 Mon Monday 15 3 03 4 04 5 05 PM pm MST .000 .999 ,00
  Z07:00 Z0700 Z07 -07:00 -0700 -07 -07:00:00 -070000 _2006 Janet T`);
export const layoutText = mix(source`${element}${oneOf('', ' ', ' ', '-', ':')}`, 6);
const layout = quoted(layoutText);
const RFC3339 = '"2006-01-02T15:04:05Z07:00"';
const time = source`(dateInZone ${oneOf(RFC3339)} ${seconds} ${zone} | toDate ${oneOf(RFC3339)} | dateModify "1.25s")`;
const moment = fc.oneof(seconds, time);
const duration = quoted(
  damaged(
    source`${oneOf('', '-')}${mix(source`${words('0 1 90 1.5 .25 9000 3000000')}${words('ns us µs ms s m h h')}`, 3)}`,
    words('d . 0 +'),
  ),
);
const timeMethod = fc.oneof(
  words(`Year Month Month.String Day Weekday YearDay Hour Minute Second Nanosecond Unix UnixMilli UnixMicro UnixNano UTC
    Local IsZero IsDST String Location`),
  source`Format ${layout}`,
  source`AddDate ${smallInt} ${smallInt} ${smallInt}`,
  source`${words('Add Round Truncate')} ${words('0 -5 1e9 3600000000000')}`,
  source`${words('Sub Before After Equal Compare')} ${time}`,
);
const durationMethod = fc.oneof(
  words('Hours Minutes Seconds Milliseconds Microseconds Nanoseconds String Abs'),
  source`${words('Round Truncate')} ${words('0 3600000000000')}`,
);

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 2 },
    words(String.raw`null true false 0 -1.5 1e3 1e999 12345678901234567890 "" "a" "é\n\u00e9" "\ud83d\ude00\ud83d"`),
    fc.array(tie('json'), { maxLength: 3 }).map((items) => `[${items.join(', ')}]`),
    fc.array(source`"${words('a b __proto__')}":${tie('json')}`, { maxLength: 3 }).map((items) => `{${items}}`),
  ),
}));
export const jsonText = damaged(json, oneOf(...'{}[]",:\\.-e0\'ué \n'));
const yaml = quoted(oneOf('', 'a: 1', '- a\n- 1.5', 'a', '1', 'true', 'a: [', 'a: {b: [yes, ~]}', 'null', '{}', '[]'));
const toml = quoted(
  oneOf(
    '',
    'a = 1\nb = 1.5\nc = "x"\nd = [1, "a", {e = true}]\nf = [{g = 9007199254740993}]',
    '[a.b]\nc = inf\n[[a.d]]\ne = 1\n[[a.d]]\n[["x y"]]',
    'a = 1979-05-27T07:32:00Z\nb = 1979-05-27T00:32:00.5-07:00\nc = 1979-05-27\nd = 07:32:00\ne = 1979-05-27T07:32:00',
  ),
);

const urlPiece = words(': / @ ? # % %2f %41 %c3%a9 [ ] é + * " ;');
const url = quoted(
  damaged(
    source`${oneOf('', '//', 'https://', 'HTTP://', 'redis://', 'mailto:')}${oneOf('', '', 'me@', 'me:p%40s!@')}${oneOf(
      '',
      'example.com',
      'a:80',
      'a:1,b:2',
      '[::1]:80',
      '[fe80::1%25en0]',
    )}${oneOf('', '/', '/a b/../c')}${oneOf('', '?', '?a=b&c=%20')}${oneOf('', '#x%20y')}`,
    urlPiece,
  ),
);
const urlPart = source` "${words('scheme host path query opaque fragment userinfo')}" ${quoted(
  mix(fc.oneof(urlPiece, words('a b a b ! (')), 3),
)}`;
const path = quoted(mix(words('/ / . .. a b.txt'), 6));
const encoded = (pieces, padding) =>
  quoted(damaged(source`${mix(pieces, 4)}${padding}`, oneOf('=', '\n', 'A', ' ', 'é')));
const some = (item, most = 3) => mix(source` ${item}`, most);
const mostly = (usual) => fc.oneof({ weight: 6, arbitrary: usual }, anything);
const separator = quoted(oneOf('', 'a', ' ', '-', 'ab', 'é'));

/** The arguments for each function whose result Helm and davit must agree on. */
const ARGUMENTS = {
  hello: oneOf(''),
  [`trim upper lower title untitle swapcase camelcase nospace initials b64enc b32enc sha1sum
    sha256sum sha512sum adler32sum regexQuoteMeta getHostByName`]: mostly(text),
  'contains hasPrefix hasSuffix trimPrefix trimSuffix trimAll trimall': source`${quoted(mix(textPiece, 2))} ${text}`,
  'snakecase kebabcase': quoted(mix(textPiece, 10).map((given) => given.replaceAll('\udcff', ''))),
  'split splitList': source`${separator} ${text}`,
  splitn: source`${separator} ${smallInt} ${text}`,
  replace: source`${separator} ${text} ${text}`,
  'trunc repeat indent nindent abbrev wrap': source`${smallInt} ${text}`,
  'substr abbrevboth': source`${smallInt} ${smallInt} ${quoted(mix(textPiece, 20))}`,
  wrapWith: source`${smallInt} ${separator} ${text}`,
  plural: source`"one" "many" ${smallInt}`,
  join: source`${separator} ${mostly(list)}`,
  b64dec: encoded(words('YWJj w6k/ +/8A'), oneOf('', 'YQ==', 'YWI=', 'YR==')),
  b32dec: encoded(words('MFRGGZDF 77777777'), oneOf('', 'ME======', 'MFRA====', 'MFRGG===', 'MFRGGZA=')),
  'base dir clean ext isAbs osBase osDir osClean osExt osIsAbs': path,
  urlParse: url,
  urlJoin: fc.oneof(source`(urlParse ${url})`, source`(dict${mix(urlPart, 5)})`),

  [`toString toStrings empty typeOf kindOf toJson mustToJson toPrettyJson mustToPrettyJson toRawJson mustToRawJson toYaml
    mustToYaml`]: anything,
  // Raw bytes and times are a documented difference.
  toYamlPretty: value.map((given) => given.replaceAll('\\xff', '')),
  'toToml mustToToml': mostly(dict),
  'deepCopy mustDeepCopy': value,
  'quote squote cat list tuple dict coalesce all any default': some(anything),
  ternary: source`${value} ${value} ${words('true false true false 1 nil')}`,
  deepEqual: fc.oneof(
    source`${anything} ${anything}`,
    anything.map((same) => `${same} ${same}`),
  ),
  'typeIs typeIsLike kindIs': source`${quoted(words('string int float64 map slice invalid semver.Version'))} ${anything}`,
  'fromJson fromJsonArray mustFromJson': quoted(jsonText),
  'fromYaml fromYamlArray': yaml,
  fromToml: toml,

  'int int64 float64 toDecimal add1 add1f floor ceil duration': mostly(number),
  atoi: number,
  'sub div mod': source`${mostly(number)} ${number}`,
  'add mul max biggest min addf subf mulf divf maxf minf': some(number),
  round: source`${number} ${smallInt}${oneOf('', '', ' 0.2')}`,
  until: smallInt,
  untilStep: source`${smallInt} ${smallInt} ${smallInt}`,
  seq: some(smallInt, 4),

  [`first mustFirst last mustLast rest mustRest initial mustInitial reverse mustReverse compact mustCompact uniq mustUniq
    sortAlpha`]: mostly(list),
  'append mustAppend push mustPush prepend mustPrepend': source`${mostly(list)} ${value}`,
  'without mustWithout': source`${mostly(list)}${some(words('1 1.0 "a" "" nil true'))}`,
  'has mustHas': source`${oneOf('1', '1.0', '"a"', 'nil', '(list 1)')} ${mostly(list)}`,
  // Go lets a slice reach past its length into spare capacity, which a literal list has none of.
  'slice mustSlice': source`${oneOf('(list 1 "a" 2.5)', '(list)', '(splitList "," "a,b")', '"ab"')}${some(smallInt)}`,
  'chunk mustChunk': source`${words('-1 0 1 2 3 9')} ${mostly(list)}`,
  concat: some(mostly(list)),

  'get hasKey unset': source`${mostly(dict)} ${key}`,
  set: source`${mostly(dict)} ${key} ${value}`,
  'pick omit': source`${dict}${some(key)}`,
  pluck: source`${key}${some(dict)}`,
  dig: source`${some(key)} "fallback" ${mostly(dict)}`,

  'regexMatch mustRegexMatch regexFind mustRegexFind': source`${pattern} ${subject}`,
  'regexFindAll mustRegexFindAll regexSplit mustRegexSplit': source`${pattern} ${subject} ${words('-1 -1 0 1 2 3')}`,
  'regexReplaceAll mustRegexReplaceAll regexReplaceAllLiteral mustRegexReplaceAllLiteral': source`${pattern} ${subject} ${replacement}`,

  semver: quoted(versionText),
  date: source`${layout} ${moment}`,
  'dateInZone date_in_zone': source`${layout} ${moment} ${zone}`,
  htmlDate: moment,
  htmlDateInZone: source`${moment} ${zone}`,
  unixEpoch: time,
  'dateModify date_modify mustDateModify must_date_modify': source`${duration} ${time}`,
  durationRound: fc.oneof(duration, number),
};

const call = (name, args) => source`${oneOf(name)} ${args}`;
const merging = (name) =>
  source`{{ $a := ${dict} }}{{ $b := ${dict} }}{{ $c := ${dict} }} list (${oneOf(name)} $a $b $c) $a $b $c`;
const parsing = (name) =>
  source`{{ $layout := ${layout} }} dateInZone $layout ${moment} ${zone} | ${oneOf(
    'print',
    'print',
    'lower',
    'replace "1" "3"',
    'trimSuffix "0"',
  )} | ${oneOf(name)} $layout`;
const each = (names, make) => names.split(/\s+/).map((name) => ({ name, sources: make(name), weight: 1 }));

/** For each function, an arbitrary of cases. `weight` gives more of them to the functions with many rules. */
export const GENERATED = [
  ...Object.entries(ARGUMENTS).flatMap(([names, args]) => each(names, (name) => call(name, args))),
  ...each('merge mustMerge mergeOverwrite mustMergeOverwrite', merging),
  ...each('toDate mustToDate', parsing),
  ...each('keys', () => source`keys${some(dict)} | sortAlpha`),
  ...each('values', () => source`values ${dict} | sortAlpha`),
  { name: 'semverCompare', weight: 10, sources: source`semverCompare ${quoted(rangeText)} ${quoted(versionText)}` },
  {
    name: 'semver',
    weight: 3,
    sources: source`${version}.${fc.oneof(
      words('Major Minor Patch Prerelease Metadata Original String IncMajor IncMinor IncPatch IncMinor.Minor Nope'),
      source`${words('Compare LessThan LessThanEqual Equal GreaterThan GreaterThanEqual')} ${version}`,
      source`${words('SetPrerelease SetMetadata')} ${quoted(oneOf('', 'a.1', '01', 'a+b', 'a b'))}`,
    )}`,
  },
  { name: 'toDate', weight: 4, sources: source`${time}.${timeMethod}` },
  { name: 'toDate', weight: 1, sources: source`(${time}.Sub ${time}).${durationMethod}` },
];
