import { parseDuration } from '../base/duration.ts';
import { DavitError, messageOf } from '../base/errors.ts';
import { nearestKey } from '../base/nearest-key.ts';

export const DAVIT_PREFIX = 'davit.dev/';
const NELM_PREFIX = 'werf.io/';

export const HELM_HOOK = 'helm.sh/hook';
export const HELM_HOOK_WEIGHT = 'helm.sh/hook-weight';
export const HELM_HOOK_DELETE_POLICY = 'helm.sh/hook-delete-policy';
export const HELM_RESOURCE_POLICY = 'helm.sh/resource-policy';
/** On a versioned Secret: the key of the hash in its name. */
export const VERSION_SALT = 'davit.dev/version-salt';
/** On a versioned object: the name that the chart gave it. */
export const VERSION_OF = 'davit.dev/version-of';
/** On a hook that its policy deletes: `NAMESPACE/NAME` of the release that wrote it last. */
export const MADE_BY = 'davit.dev/made-by';
/** Set by `ensureByHash`. */
export const CONTENT_HASH = 'davit.dev/content-hash';

export function splitList(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter((item) => item !== '');
}

/** Reads an object's `davit.dev/NAME` annotations, or nelm's of the same name, and notes which it was asked for. */
export class AnnotationReader {
  readonly #annotations: Readonly<Record<string, string>>;
  readonly #onFault: (fault: DavitError) => void;
  readonly #asked = new Set<string>([VERSION_SALT, VERSION_OF, MADE_BY, CONTENT_HASH]);

  constructor(annotations: Readonly<Record<string, string>>, onFault: (fault: DavitError) => void) {
    this.#annotations = annotations;
    this.#onFault = onFault;
  }

  /** `parse` throws to say what is wrong with the value. */
  read<T>(name: string, parse: (text: string) => T): T | undefined {
    this.#asked.add(DAVIT_PREFIX + name);
    const key = DAVIT_PREFIX + name in this.#annotations ? DAVIT_PREFIX + name : NELM_PREFIX + name;
    return this.readKey(key, parse);
  }

  readKey<T>(key: string, parse: (text: string) => T): T | undefined {
    const text = this.#annotations[key];
    if (text === undefined) return undefined;
    try {
      return parse(text.trim());
    } catch (cause) {
      const message = `annotation ${key} has the bad value ${JSON.stringify(text)}: ${messageOf(cause)}`;
      this.#onFault(new DavitError('manifest', message, { cause }));
      return undefined;
    }
  }

  /** The annotations named `PREFIX-ID`, by ID. */
  readEach<T>(prefix: string, parse: (text: string) => T): [string, T][] {
    const ids = Object.keys(this.#annotations).flatMap((key) =>
      [`${DAVIT_PREFIX}${prefix}-`, `${NELM_PREFIX}${prefix}-`]
        .filter((start) => key.startsWith(start))
        .map((start) => key.slice(start.length)),
    );
    return [...new Set(ids)].flatMap((id): [string, T][] => {
      const value = this.read(`${prefix}-${id}`, parse);
      return value === undefined ? [] : [[id, value]];
    });
  }

  /** A misspelt policy would otherwise do nothing, in silence. */
  rejectUnread(): void {
    for (const key of Object.keys(this.#annotations)) {
      if (!key.startsWith(DAVIT_PREFIX) || this.#asked.has(key)) continue;
      const names = [...this.#asked].map((known) => known.slice(DAVIT_PREFIX.length));
      const nearest = nearestKey(key.slice(DAVIT_PREFIX.length), names);
      const hint = nearest && `did you mean ${DAVIT_PREFIX}${nearest}?`;
      this.#onFault(new DavitError('manifest', `annotation ${key} is not one that davit knows`, { hint }));
    }
  }
}

export function oneOf<const T extends string>(...choices: readonly T[]): (text: string) => T {
  return (text) => {
    const choice = choices.find((candidate) => candidate.toLowerCase() === text.toLowerCase());
    if (choice === undefined) throw new Error(`use ${choices.join(', ')}`);
    return choice;
  };
}

export function listOf<T>(parse: (text: string) => T): (text: string) => T[] {
  return (text) => {
    const items = splitList(text);
    if (items.length === 0) throw new Error('it is empty');
    return items.map(parse);
  };
}

export function boolean(text: string): boolean {
  return oneOf('true', 'false')(text) === 'true';
}

export function integer(text: string): number {
  if (!/^[+-]?\d{1,15}$/.test(text)) throw new Error('use an integer');
  return Number(text);
}

export function count(text: string): number {
  if (integer(text) < 0) throw new Error('use an integer from 0 up');
  return Number(text);
}

export function duration(text: string): number {
  return parseDuration(text, 'it');
}
