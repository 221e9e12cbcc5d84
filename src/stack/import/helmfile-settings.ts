import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { digObjects, digString, isJsonObject, type Json, type JsonObject, stringifyJson } from '../../base/json.ts';
import { isWebAddress } from '../../chart/download.ts';
import { withoutSecretsScheme } from '../../secrets/scheme.ts';

/** helmfile's keys that have a counterpart which takes the same value. */
const RENAMED = new Map([
  ...[
    'name',
    'namespace',
    'version',
    'needs',
    'installed',
    'createNamespace',
    'wait',
    'cleanupOnFail',
    'historyMax',
    'verify',
    'devel',
    'plainHttp',
    'insecureSkipTlsVerify',
    'skipSchemaValidation',
    'takeOwnership',
    'postRendererArgs',
    'description',
    'cascade',
  ].map((key): [string, string] => [key, key]),
  ['kubeContext', 'context'],
  ['atomic', 'rollbackOnFailure'],
  ['insecureSkipTLSVerify', 'insecureSkipTlsVerify'],
  ['skipCRDs', 'skipCrds'],
]);
/** What these ask for, davit always does or has no need of. */
const NEEDLESS = [
  'waitForJobs',
  'disableValidationOnInstall',
  'disableValidation',
  'deleteWait',
  'skipDeps',
  'skipRefresh',
];
const REPOSITORY_KEYS = ['name', 'url', 'oci', 'username', 'password', 'passCredentials', 'plainHttp', 'skipTLSVerify'];
const REPOSITORY_FILES = ['caFile', 'certFile', 'keyFile'];
const ENVIRONMENT_VARIABLE = /^\{\{-?\s*(?:requiredEnv|env)\s+"(\w+)"\s*(?:\|\s*quote\s*)?-?\}\}$/;

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

function escaped(value: Json | undefined): string {
  return String(value ?? null).replace(/[\\,]|^\{/g, '\\$&');
}

/** Turns the keys of a helmfile's release, or of its `helmDefaults`, into davit's. */
export class Converter {
  readonly notes: string[] = [];
  readonly #from: string;
  readonly #to: string;
  readonly #repositories: JsonObject[];

  constructor(helmfile: string, file: string, state: JsonObject) {
    this.#from = dirname(helmfile);
    this.#to = dirname(file);
    this.#repositories = digObjects(state, 'repositories');
    for (const repository of this.#repositories) {
      const known = [...REPOSITORY_KEYS, ...REPOSITORY_FILES];
      for (const key of Object.keys(repository))
        if (!known.includes(key)) this.skip(`repository ${repository.name}`, key);
    }
  }

  skip(where: string, what: string, why = ''): void {
    this.notes.push(`${where}: ${what} was not carried over${why && `; ${why}`}`);
  }

  convert(where: string, given: JsonObject): JsonObject {
    const parts = Object.entries(given)
      .filter(([key, value]) => value !== null && !NEEDLESS.includes(key))
      // helmfile puts secrets over values, wherever they stand.
      .sort(([a], [b]) => Number(a === 'secrets') - Number(b === 'secrets'))
      .map(([key, value]) => this.#setting(where, key, value as Json));
    const settings: JsonObject = { name: undefined, namespace: undefined, chart: undefined };
    for (const [key, value] of parts.flatMap((part) => Object.entries(part))) {
      const earlier = settings[key];
      settings[key] = Array.isArray(earlier) ? [...earlier, ...listOf(value)] : value;
    }
    return settings;
  }

  #setting(where: string, key: string, value: Json): JsonObject {
    if (key === 'values' || key === 'secrets')
      return { values: listOf(value).flatMap((item) => this.#values(where, item)) };
    const variable = typeof value === 'string' && ENVIRONMENT_VARIABLE.exec(value)?.[1];
    if (variable && ['namespace', 'version', 'kubeContext'].includes(key))
      return { [RENAMED.get(key) ?? key]: { $env: variable } };
    if (stringifyJson(value).includes('{{'))
      this.notes.push(`${where}: ${key} holds a template, which davit does not run`);

    if (key === 'version' && typeof value === 'number')
      this.notes.push(`${where}: version is not in quotes and was read as ${value}; check that no final 0 is lost`);

    const renamed = RENAMED.get(key);
    if (renamed) return { [renamed]: typeof value === 'number' && key !== 'historyMax' ? String(value) : value };
    switch (key) {
      case 'chart':
        return this.#chart(String(value));
      case 'timeout':
        return { timeout: `${value}s` };
      case 'labels':
        return { labels: Object.fromEntries(Object.entries(value ?? {}).map(([name, text]) => [name, String(text)])) };
      case 'set':
      case 'setString':
        return this.#assignments(key, listOf(value).filter(isJsonObject));
      case 'keyring':
        return { keyring: this.#path(String(value)) };
      case 'postRenderer':
        return { postRenderer: String(value).includes('/') ? this.#folder(String(value)) : value };
      case 'condition':
      case 'installedTemplate':
        this.skip(where, key, 'the release is now always installed, unless an environment sets installed: false');
        return {};
      default:
        if (value !== false) this.skip(where, key);
        return {};
    }
  }

  #values(where: string, item: Json): Json[] {
    if (typeof item !== 'string') return item === null ? [] : [item];
    if (!/\.gotmpl$|\{\{|\*/.test(item)) return [this.#path(withoutSecretsScheme(item))];
    this.skip(where, `the values file ${item}`, 'davit runs no templates in values and expands no patterns');
    return [];
  }

  #assignments(flag: 'set' | 'setString', items: readonly JsonObject[]): JsonObject {
    const textOf = ({ name, value, values }: JsonObject): string =>
      `${name}=${Array.isArray(values) ? `{${values.map(escaped).join(',')}}` : escaped(value)}`;
    // helmfile passes over an entry without a value, where `null` would remove the chart's own.
    const hasValue = ({ value, values }: JsonObject): boolean => (value ?? '') !== '' || listOf(values).length > 0;
    return {
      [flag]: items.filter(hasValue).map(textOf),
      setFile: items.filter(({ file }) => file).map(({ name, file }) => `${name}=${this.#path(String(file))}`),
    };
  }

  #chart(chart: string): JsonObject {
    if (/^\.|\.tgz$/.test(chart) || existsSync(join(this.#from, chart))) return { chart: this.#folder(chart) };
    const [, prefix, rest] = /^([^/]+)\/(.+)$/.exec(chart) ?? [];
    const repository = this.#repositories.find(({ name }) => name === prefix);
    if (!repository) return { chart };
    const { url, oci, passCredentials, plainHttp, skipTLSVerify } = repository;
    const credential = (key: string): Json | undefined => {
      const text = digString(repository, key);
      const variable = ENVIRONMENT_VARIABLE.exec(text ?? '')?.[1];
      return variable ? { $env: variable } : text;
    };
    const files = REPOSITORY_FILES.filter((key) => repository[key]).map((key) => [
      key,
      this.#path(`${repository[key]}`),
    ]);
    const address = String(url).replace(/^oci:\/\/|\/+$/g, '');
    return {
      ...(oci || String(url).startsWith('oci://') ? { chart: `oci://${address}/${rest}` } : { chart: rest, repo: url }),
      ...{ username: credential('username'), password: credential('password'), passCredentials, plainHttp },
      ...Object.fromEntries(files),
      insecureSkipTlsVerify: skipTLSVerify,
    };
  }

  /** A path of the helmfile's, as the new file must write it. */
  #path(path: string): string {
    return isAbsolute(path) || isWebAddress(path) ? path : relative(this.#to, join(this.#from, path));
  }

  /** As `#path`, in a form that is not taken for a name. */
  #folder(path: string): string {
    const moved = this.#path(path);
    return /^(\.\.\/|\/)|:\/\//.test(moved) ? moved : `./${moved}`;
  }
}
