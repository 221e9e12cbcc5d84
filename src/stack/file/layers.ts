import { dirname, isAbsolute, join, resolve } from 'node:path';
import { parseDuration } from '../../base/duration.ts';
import { isDavitError } from '../../base/errors.ts';
import { isJsonObject, type Json, type JsonObject, type JsonPathSteps } from '../../base/json.ts';
import { isWebAddress } from '../../chart/download.ts';
import { valueSources } from '../../chart/values/read.ts';
import { withoutSecretsScheme } from '../../secrets/scheme.ts';
import type { StackOverrides } from '../types.ts';
import type { StackDocument } from './document.ts';
import type { Settings } from './schema.ts';
import { resolveVariables, variableOf } from './variables.ts';

/** A place in the file that gives a release settings. */
export interface Layer {
  data: JsonObject;
  path: JsonPathSteps;
}

type Key = keyof Settings;

const CASCADES = { background: 'Background', foreground: 'Foreground', orphan: 'Orphan' } as const;
const SOURCE_TEXTS = ['version', 'repo', 'username', 'password'] as const;
const SOURCE_FILES = ['caFile', 'certFile', 'keyFile', 'keyring'] as const;
const SOURCE_FLAGS = [
  'devel',
  'passCredentials',
  'insecureSkipTlsVerify',
  'plainHttp',
  'verify',
  'dependencyUpdate',
] as const;
const COMMON = ['wait', 'hooks', 'logs', 'description'] as const;
const DEPLOY_ONLY = [
  'set',
  'setString',
  'setJson',
  'setLiteral',
  'skipSchemaValidation',
  'createNamespace',
  'rollbackOnFailure',
  'cleanupOnFail',
  'takeOwnership',
  'recreateImmutable',
  'allowUnknownFields',
  'recheck',
  'always',
  'skipCrds',
  'only',
  'skip',
  'owner',
  'historyMax',
] as const;

export const VALUE_KEYS: readonly Key[] = ['values', 'set', 'setString', 'setJson', 'setFile', 'setLiteral'];
/** The lists that each layer adds to. Any other is replaced. */
const ADDED_UP: readonly string[] = [...VALUE_KEYS, 'patches'];

/** The settings of one release. Each is resolved when it is asked for, so a variable is needed only if it is used. */
export class Layers {
  readonly #document: StackDocument;
  readonly #bySpecificity: readonly Layer[];
  readonly #inValuesOrder: readonly Layer[];

  /** An environment's values go over a release's, but a release's own namespace, say, wins over the environment's. */
  constructor(
    document: StackDocument,
    layers: Partial<Record<'defaults' | 'environment' | 'release' | 'override', Layer>>,
  ) {
    const { defaults, environment, release, override } = layers;
    this.#document = document;
    this.#bySpecificity = [defaults, environment, release, override].filter((layer) => layer !== undefined);
    this.#inValuesOrder = [defaults, release, environment, override].filter((layer) => layer !== undefined);
  }

  get<K extends Key>(key: K): Settings[K] {
    const resolved = ({ data, path }: Layer): Json => resolveVariables(this.#document, data[key], [...path, key]);
    const layers = this.#having(key);
    const last = layers.at(-1);
    if (!last) return undefined;
    if (ADDED_UP.includes(key))
      return layers.flatMap((layer) => this.#items(layer, key, resolved(layer))) as Settings[K];
    if (key === 'labels' || key === 'releaseLabels') return Object.assign({}, ...layers.map(resolved));
    const value = resolved(last);
    // An empty context or namespace would mean whichever is current.
    if (value === '' && key !== 'description' && key !== 'version')
      throw this.#document.mistake(this.pathOf(key), `${key} is empty`, { hint: 'give it a value, or remove it' });
    return value as Settings[K];
  }

  /** Whether values are given for this very release, and not only for all. */
  get hasOwnValues(): boolean {
    return VALUE_KEYS.some((key) => this.#having(key).some(({ path }) => path.includes('releases')));
  }

  /** Where the setting that counts is written. */
  pathOf(key: Key): JsonPathSteps {
    return [...(this.#having(key).at(-1)?.path ?? []), key];
  }

  /** The environment variable that the setting comes from. */
  variableOf(key: Key): string | undefined {
    return variableOf(this.#having(key).at(-1)?.data[key]);
  }

  uninstallOptions(): StackOverrides {
    const cascade = this.get('cascade');
    return {
      ...this.#pick([...COMMON, 'keepHistory']),
      timeoutMs: this.#timeout(),
      cascade: cascade && CASCADES[cascade],
    };
  }

  deployOptions(): StackOverrides {
    const beside = <T>(item: T | string): T | string =>
      typeof item === 'string' ? this.#beside(withoutSecretsScheme(item)) : item;
    const program = this.get('postRenderer');
    // As in a shell, a bare name is looked for on PATH.
    const values = this.get('values');
    const command = program?.includes('/') ? resolve(this.#beside(program)) : program;
    return {
      ...this.#pick([...COMMON, ...DEPLOY_ONLY]),
      timeoutMs: this.#timeout(),
      labels: this.get('releaseLabels'),
      values: values === undefined ? undefined : valueSources({ values }).map(beside),
      patches: this.get('patches')?.map(beside),
      setFile: this.get('setFile')?.map((pair) =>
        pair.replace(/(?<==).*/s, (path) => this.#beside(path).replace(/[\\,]/g, '\\$&')),
      ),
      subchartNotes: this.get('renderSubchartNotes'),
      postRenderer: command ? { command, args: this.get('postRendererArgs') } : undefined,
      source: {
        ...this.#pick([...SOURCE_TEXTS, ...SOURCE_FLAGS]),
        ...Object.fromEntries(SOURCE_FILES.map((key) => [key, beside(this.get(key))])),
        baseDir: dirname(this.#document.file),
      },
    };
  }

  #having(key: Key): Layer[] {
    const layers = ADDED_UP.includes(key) ? this.#inValuesOrder : this.#bySpecificity;
    return layers.filter(({ data }) => (data[key] ?? null) !== null);
  }

  #items({ path }: Layer, key: Key, list: Json): Json[] {
    const items = list as Json[];
    const template = items.findIndex((item) => !isJsonObject(item) && key === 'values' && /\.gotmpl$/.test(`${item}`));
    if (template < 0) return items;
    throw this.#document.mistake([...path, key, template], "a values file cannot be one of helmfile's templates", {
      hint: 'make it plain YAML, with what differs in environments or {$env: NAME}',
    });
  }

  #pick<K extends Key>(keys: readonly K[]): Pick<Settings, K> {
    return Object.fromEntries(keys.map((key) => [key, this.get(key)])) as Pick<Settings, K>;
  }

  #beside(path: string): string {
    return isAbsolute(path) || isWebAddress(path) ? path : join(dirname(this.#document.file), path);
  }

  #timeout(): number | undefined {
    const text = this.get('timeout');
    try {
      return text === undefined ? undefined : parseDuration(text, 'timeout');
    } catch (error) {
      throw isDavitError(error)
        ? this.#document.mistake(this.pathOf('timeout'), error.message, { hint: error.hint })
        : error;
    }
  }
}

/** The file's options with those given for all releases. */
export function withOverrides<T extends object>(options: StackOverrides, overrides: T | undefined): StackOverrides & T {
  const merged: Record<string, unknown> = { ...options };
  for (const [key, value] of Object.entries<unknown>({ ...overrides })) {
    if (value === undefined) continue;
    if (ADDED_UP.includes(key))
      merged[key] = [...((merged[key] as unknown[] | undefined) ?? []), ...(value as unknown[])];
    else if (key === 'source' || key === 'labels') merged[key] = withOverrides(merged[key] ?? {}, value as object);
    else merged[key] = value;
  }
  return merged as StackOverrides & T;
}
