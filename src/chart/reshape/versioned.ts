import { once } from '../../base/collections.ts';
import { DavitError } from '../../base/errors.ts';
import { keyedHash, randomHex, sha256 } from '../../base/hash.ts';
import { canonicalJson, dig, digString, isJsonObject, type JsonObject, withPath } from '../../base/json.ts';
import { type KubeObject, keyOf } from '../../base/object.ts';
import { HELM_HOOK, VERSION_OF, VERSION_SALT } from '../../resource/annotations.ts';
import { objectsIn } from '../../resource/documents.ts';
import { normalize } from '../../resource/normalize.ts';
import { type Policy, readPolicy } from '../../resource/policy.ts';
import { referencesOf } from '../../resource/references.ts';
import { isKind, type SourceDocument } from '../../resource/resource.ts';

const HASH_LENGTH = 10;
/** A Job's name is also a label of its pods. */
const LONGEST_JOB_NAME = 63;
const LONGEST_NAME = 253;

export function mayBeVersioned({ text }: SourceDocument): boolean {
  return text.includes('/versioned');
}

/** The salt of the versioned Secrets in a stored manifest. */
export function saltIn(manifest: string): string | undefined {
  return new RegExp(`${VERSION_SALT}: "?([0-9a-f]{32})`).exec(manifest)?.[1];
}

export function newSalt(): string {
  return randomHex(16);
}

/** Whether a plain hash of it would let those who see the hash test guesses at its values. */
export function needsSalt(object: KubeObject): boolean {
  return isKind(object, 'Secret') || policyOf(object).sensitive;
}

/** The name with a part of the hash at its end, cut so that Kubernetes takes it. */
export function hashedName(kind: string, name: string, hash: string): string {
  const room = (kind === 'Job' ? LONGEST_JOB_NAME : LONGEST_NAME) - HASH_LENGTH - 1;
  return `${name.slice(0, room).replace(/[-.]+$/, '')}-${hash.slice(0, HASH_LENGTH)}`;
}

function policyOf(object: KubeObject): Policy {
  return readPolicy(
    normalize(object, () => {}),
    'object',
  );
}

function isNamed(object: JsonObject): object is KubeObject {
  return Boolean(digString(object, 'apiVersion') && digString(object, 'metadata', 'name'));
}

export function isVersioned(object: JsonObject): object is KubeObject {
  return isNamed(object) && policyOf(object).versioned;
}

function checkVersionable(object: KubeObject, file: string): void {
  const isHook = dig(object, 'metadata', 'annotations', HELM_HOOK) !== undefined;
  if (!isHook && !policyOf(object).inject && isKind(object, 'ConfigMap', 'Secret', 'Job')) return;
  throw new DavitError('manifest', `${object.kind} ${object.metadata.name} cannot be versioned`, {
    at: { file },
    hint: 'davit.dev/versioned is for a ConfigMap, Secret or Job that is no Helm hook and no injection; to run a Job early, use davit.dev/deploy-on',
  });
}

/** Names objects by their content, and rewrites the references to them. */
export class Versioner {
  readonly #namespace: string;
  readonly #salt: () => string;
  /** The new names of ConfigMaps and Secrets, by their old keys. */
  readonly #names = new Map<string, string>();

  /** The salt keeps a Secret's name from giving its value away. It is random, and stays with the release. */
  constructor(documents: readonly SourceDocument[], namespace: string, salt: string | undefined) {
    this.#namespace = namespace;
    this.#salt = once(() => salt ?? newSalt());
    for (const document of documents.filter(mayBeVersioned)) {
      for (const object of objectsIn(document.object).filter(isVersioned)) {
        checkVersionable(object, document.source);
        if (object.kind !== 'Job') this.#names.set(this.#keyOf(object), this.#nameFor(object));
      }
    }
  }

  apply(original: JsonObject): JsonObject {
    if (!digString(original, 'apiVersion') || !isJsonObject(original.metadata)) return original;
    let object = original as KubeObject;
    for (const { key, path } of referencesOf(object, object.metadata.namespace || this.#namespace)) {
      const name = this.#names.get(key);
      if (name) object = withPath(object, path, name);
    }
    // A Job's hash covers the names of what it uses, so it runs again when those change.
    const name =
      isKind(object, 'Job') && isVersioned(object) ? this.#nameFor(object) : this.#names.get(this.#keyOf(object));
    if (!name) return object;
    const salt = this.#saltFor(object);
    const marks = { [VERSION_OF]: object.metadata.name ?? '', ...(salt && { [VERSION_SALT]: salt }) };
    return {
      ...object,
      metadata: { ...object.metadata, name, annotations: { ...object.metadata.annotations, ...marks } },
    };
  }

  #keyOf({ apiVersion, kind, metadata }: KubeObject): string {
    return keyOf({ apiVersion, kind, name: metadata.name ?? '', namespace: metadata.namespace || this.#namespace });
  }

  #saltFor(object: KubeObject): string | undefined {
    if (!needsSalt(object)) return undefined;
    return digString(object, 'metadata', 'annotations', VERSION_SALT) || this.#salt();
  }

  /** Labels are left out: they carry the chart's version, and that alone should restart nothing. */
  #nameFor(object: KubeObject): string {
    const { metadata, ...rest } = normalize(object, () => {});
    const content = canonicalJson({ ...rest, name: metadata.name });
    const salt = this.#saltFor(object);
    return hashedName(object.kind, metadata.name ?? '', salt ? keyedHash(salt, content) : sha256(content));
  }
}
