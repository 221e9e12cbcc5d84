import type { GoFunction } from '../../base/value.ts';
import { CASE_FUNCTIONS } from './case.ts';
import { CERTIFICATE_FUNCTIONS } from './certificates.ts';
import { DATE_FUNCTIONS } from './dates.ts';
import { type FunctionTable, fixed } from './define.ts';
import { DICT_FUNCTIONS } from './dicts.ts';
import { ENCODING_FUNCTIONS } from './encoding.ts';
import { FORMAT_FUNCTIONS } from './formats.ts';
import { HASH_FUNCTIONS } from './hashes.ts';
import { LIST_FUNCTIONS } from './lists.ts';
import { LOGIC_FUNCTIONS } from './logic.ts';
import { NUMBER_FUNCTIONS } from './numbers.ts';
import { PASSWORD_FUNCTIONS } from './passwords.ts';
import { PATH_FUNCTIONS } from './paths.ts';
import { RANDOM_FUNCTIONS } from './random.ts';
import { REGEX_FUNCTIONS } from './regex.ts';
import { SEMVER_FUNCTIONS } from './semver.ts';
import { STRING_FUNCTIONS } from './strings.ts';
import { URL_FUNCTIONS } from './urls.ts';
import { WORD_FUNCTIONS } from './words.ts';

const FAMILIES: readonly FunctionTable[] = [
  STRING_FUNCTIONS,
  FORMAT_FUNCTIONS,
  LOGIC_FUNCTIONS,
  DICT_FUNCTIONS,
  LIST_FUNCTIONS,
  NUMBER_FUNCTIONS,
  CASE_FUNCTIONS,
  WORD_FUNCTIONS,
  REGEX_FUNCTIONS,
  SEMVER_FUNCTIONS,
  ENCODING_FUNCTIONS,
  HASH_FUNCTIONS,
  DATE_FUNCTIONS,
  PATH_FUNCTIONS,
  URL_FUNCTIONS,
  RANDOM_FUNCTIONS,
  PASSWORD_FUNCTIONS,
  CERTIFICATE_FUNCTIONS,
  // As in Helm without --enable-dns: a chart cannot send data out in a DNS query.
  { getHostByName: fixed(['string'], (): string => '') },
];

/** The functions that give another result for the same arguments. */
export const IMPURE_FUNCTIONS: ReadonlySet<string> = new Set([
  ...Object.keys(RANDOM_FUNCTIONS),
  ...Object.keys(CERTIFICATE_FUNCTIONS).filter((name) => name.startsWith('gen')),
  'now',
  'ago',
  'bcrypt',
  'htpasswd',
  'encryptAES',
]);

/** Sprig's functions and Helm's, apart from those that need the engine: `include`, `tpl`, `required`, `fail`, `lookup`. */
export function findFunction(name: string): GoFunction | undefined {
  return FAMILIES.find((family) => Object.hasOwn(family, name))?.[name];
}

export function functionNames(): string[] {
  return FAMILIES.flatMap(Object.keys);
}
