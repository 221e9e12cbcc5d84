import { DavitError } from '../../base/errors.ts';
import { keyedHash, sha256 } from '../../base/hash.ts';
import { canonicalJson, digString } from '../../base/json.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../base/object.ts';
import { hashedName, needsSalt, newSalt } from '../../chart/reshape/versioned.ts';
import type { Cluster } from '../../kube/types.ts';
import { plainIntent } from '../../plan/intent.ts';
import { CONTENT_HASH, VERSION_SALT } from '../../resource/annotations.ts';
import { resourcesFrom } from '../../resource/from-documents.ts';
import { parseLabelSelector } from '../../resource/label-selector.ts';
import { ownerOf } from '../../resource/ownership.ts';
import type { OperationResult } from '../options.ts';
import { applyObjects, givenDocument, withoutUndefined } from './operate.ts';
import type { ApplyOptions, ObjectLike } from './options.ts';

export interface EnsureResult extends OperationResult {
  /** The object that carries the hash. */
  ref: ObjectRef;
}

function annotationOf(object: KubeObject, name: string): string | undefined {
  return digString(object, 'metadata', 'annotations', name);
}

/** The object with its hash noted on it and, if it has only a `generateName`, in its name. */
function withHash(object: KubeObject, salt: string | undefined): KubeObject {
  const { namespace: _, ...metadata } = object.metadata;
  const content = canonicalJson({ ...object, metadata });
  const hash = salt ? keyedHash(salt, content) : sha256(content);
  const name = metadata.name || hashedName(object.kind, metadata.generateName ?? '', hash);
  const annotations = { ...metadata.annotations, [CONTENT_HASH]: hash, ...(salt && { [VERSION_SALT]: salt }) };
  return { ...object, metadata: { ...object.metadata, name, annotations } };
}

function checkSelects(labelSelector: string, object: KubeObject): void {
  if (!digString(object, 'metadata', 'name') && !digString(object, 'metadata', 'generateName'))
    throw new DavitError('manifest', 'ensureByHash needs an object with a metadata.name or generateName');
  const matches = parseLabelSelector(labelSelector);
  if (matches({})) {
    throw new DavitError('usage', `the selector ${labelSelector} matches objects without labels`, {
      hint: 'what it selects is deleted, so require a label of your own',
    });
  }
  if (!matches(object.metadata.labels)) {
    throw new DavitError('usage', `the selector ${labelSelector} does not match the object's own labels`, {
      hint: 'give it those labels, so that it is found the next time',
    });
  }
}

/**
 * Keeps one version of an object among those of its kind and namespace that the label selector matches. It is
 * applied only if none of them carries its hash, and the others are deleted only once one does.
 */
export async function ensureByHash(
  cluster: Cluster,
  selector: string | Readonly<Record<string, string>>,
  object: KubeObject | ObjectLike,
  options: ApplyOptions = {},
): Promise<EnsureResult> {
  const given = withoutUndefined(object as KubeObject);
  const labelSelector =
    typeof selector === 'string'
      ? selector
      : Object.entries(selector ?? {})
          .map(([key, value]) => `${key}=${value}`)
          .join(',');
  checkSelects(labelSelector, given);

  let ref = refOf(given);
  const result = await applyObjects(cluster, [given], options, async ({ placement, signal }) => {
    const { apiVersion, kind, metadata } = given;
    const namespace = placement.isNamespaced?.(given) ? metadata.namespace || placement.namespace : undefined;
    const listed = await cluster.list({ apiVersion, kind, namespace, labelSelector }, { signal });
    const selected = listed.filter((live) => !live.metadata.deletionTimestamp && !ownerOf(live));
    const salts = selected.map((live) => annotationOf(live, VERSION_SALT));
    const hashed = withHash(given, needsSalt(given) ? (salts.find(Boolean) ?? newSalt()) : undefined);
    const carriesHash = (live: KubeObject): boolean =>
      annotationOf(live, CONTENT_HASH) === annotationOf(hashed, CONTENT_HASH);

    const match = selected.find(carriesHash);
    const wanted = match ? [] : resourcesFrom([givenDocument(hashed)], { ...placement, role: 'object' });
    const others = selected.filter(
      (live) => !carriesHash(live) && (match || live.metadata.name !== hashed.metadata.name),
    );
    ref = wanted[0]?.ref ?? refOf(match ?? hashed);
    const held = resourcesFrom(others.map(givenDocument), { ...placement, role: 'object', onFault: () => {} });
    return { ...plainIntent('install', wanted), held };
  });
  return { ...result, ref };
}
