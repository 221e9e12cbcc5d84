import { DavitError } from '../base/errors.ts';
import {
  dig,
  digObjects,
  digString,
  isJsonObject,
  type Json,
  type JsonObject,
  type JsonPathSteps,
  setKey,
  withPath,
} from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { podSpecPath } from './pod-spec.ts';
import { isCrd, isCustom, isKind, isWebhookConfiguration } from './resource.ts';

// Present in manifests that were exported from a cluster, and refused or taken as a precondition by an apply.
const SERVER_METADATA = ['uid', 'resourceVersion', 'generation', 'creationTimestamp', 'managedFields', 'selfLink'];

export const STRING_MAPS: RegExp =
  /^(labels|annotations|matchLabels|nodeSelector|parameters|volumeAttributes|options)$/;
const QUANTITY_MAPS = /^(limits|requests|hard)$/;
const STRING_LISTS = /^(args|command|apiGroups|apiVersions|resources|resourceNames|verbs|values|hosts|add|drop)$/;

/** The value without the fields that are null. */
export function withoutNulls<T extends Json>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutNulls) as T;
  if (!isJsonObject(value)) return value;
  const copy: JsonObject = {};
  for (const [key, member] of Object.entries(value)) {
    if (member !== null && member !== undefined) setKey(copy, key, withoutNulls(member));
  }
  return copy as T;
}

/**
 * A built-in kind as Go decodes it: a null field is unset, but a null entry of a map or list is the zero value.
 * Dropping one of those could turn a selector into one that matches everything.
 */
function withZeroValues(value: Json, field: string): Json {
  if (Array.isArray(value)) {
    const holdsStrings = STRING_LISTS.test(field) || value.some((item) => typeof item === 'string');
    return value.map((item) => (item === null ? (holdsStrings ? '' : {}) : withZeroValues(item, `${field}[]`)));
  }
  if (!isJsonObject(value)) return value;
  const copy: JsonObject = {};
  for (const [key, member] of Object.entries(value)) {
    const zero =
      member !== null ? undefined : STRING_MAPS.test(field) ? '' : QUANTITY_MAPS.test(field) ? '0' : undefined;
    // An empty protocol is defaulted only after the apply has used it as a key.
    const isUnset =
      member === null || member === undefined || (member === '' && key === 'protocol' && field === 'ports[]');
    if (zero !== undefined || !isUnset) setKey(copy, key, zero ?? withZeroValues(member as Json, key));
  }
  return copy;
}

function stringMapPaths(object: KubeObject): JsonPathSteps[] {
  const podMetadata = podSpecPath(object)?.slice(0, -1) ?? [];
  const metadata = podMetadata.length > 0 ? [['metadata'], [...podMetadata, 'metadata']] : [['metadata']];
  const paths = metadata.flatMap((path) => [
    [...path, 'labels'],
    [...path, 'annotations'],
  ]);
  if (isKind(object, 'ConfigMap')) paths.push(['data'], ['binaryData']);
  if (isKind(object, 'Secret')) paths.push(['data'], ['stringData']);
  if (isKind(object, 'Service', 'ReplicationController')) paths.push(['spec', 'selector']);
  else if (podSpecPath(object)) paths.push(['spec', 'selector', 'matchLabels']);
  return paths;
}

/** In a map of strings, Kubernetes reads null as the empty string, and refuses numbers and booleans. */
function withStringMaps(original: KubeObject, onFault: (fault: DavitError) => void): KubeObject {
  let object = original;
  for (const path of stringMapPaths(original)) {
    const map = dig(original, ...path) ?? {};
    if (!isJsonObject(map)) {
      onFault(new DavitError('manifest', `${path.join('.')} must be a map`));
      object = withPath(object, path, undefined);
      continue;
    }
    if (Object.values(map).every((value) => typeof value === 'string')) continue;
    const strings: JsonObject = {};
    for (const [key, value] of Object.entries(map)) {
      setKey(strings, key, typeof value === 'string' ? value : '');
      if (value === null || typeof value === 'string') continue;
      const type =
        typeof value === 'object' ? 'a map or list' : `a ${typeof value === 'boolean' ? 'boolean' : 'number'}`;
      const message = `${path.join('.')}.${key} must be a string, but is ${type}`;
      onFault(new DavitError('manifest', message, { hint: 'put the value in quotes, in a template with | quote' }));
    }
    object = withPath(object, path, strings);
  }
  return object;
}

/** The server never stores `stringData`, so a key dropped from it would stay in `data` for ever. */
function withEncodedStringData(secret: KubeObject): KubeObject {
  const { stringData, ...rest } = secret;
  if (!isJsonObject(stringData)) return secret;
  const data: JsonObject = isJsonObject(rest.data) ? { ...rest.data } : {};
  for (const [key, text] of Object.entries(stringData)) setKey(data, key, Buffer.from(String(text)).toString('base64'));
  return { ...(rest as KubeObject), data };
}

/** The server restores a dropped `serviceAccountName` from its old alias, unless both are dropped together. */
function withServiceAccountAlias(object: KubeObject): KubeObject {
  const spec = podSpecPath(object);
  const name = spec && digString(object, ...spec, 'serviceAccountName');
  return spec && name ? withPath(object, [...spec, 'serviceAccount'], name) : object;
}

/** Empty placeholders for what a controller fills in: sending them would wipe its work on every deploy. */
function placeholderPaths(object: KubeObject): JsonPathSteps[] {
  if (isKind(object, 'ClusterRole') && object.aggregationRule) return [['rules']];
  if (isKind(object, 'ServiceAccount')) return [['imagePullSecrets'], ['secrets']];
  if (isKind(object, 'APIService')) return [['spec', 'caBundle']];
  if (isKind(object, 'PersistentVolumeClaim')) return [['spec', 'volumeName']];
  if (isKind(object, 'Service')) return [['spec', 'clusterIP']];
  if (isCrd(object)) return [['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle']];
  if (!isWebhookConfiguration(object)) return [];
  return digObjects(object, 'webhooks').map((_, index) => ['webhooks', index, 'clientConfig', 'caBundle']);
}

function isPlaceholder(value: Json | undefined): boolean {
  // Cg== is a lone newline, the customary stand-in for a CA bundle.
  return value === '' || value === 'Cg==' || (Array.isArray(value) && value.length === 0);
}

/** The object in a form that means to server-side apply what the written one means to a plain create. */
export function normalize(written: KubeObject, onFault: (fault: DavitError) => void): KubeObject {
  let object = withStringMaps(written, onFault);
  // In a custom resource or a schema, null can be a value.
  object =
    isCustom(object) || isCrd(object)
      ? { ...object, metadata: withoutNulls(object.metadata) }
      : (withZeroValues(object, '') as KubeObject);
  for (const field of SERVER_METADATA) object = withPath(object, ['metadata', field], undefined);
  if (!isCustom(object) || Object.keys(object.status ?? {}).length === 0)
    object = withPath(object, ['status'], undefined);
  for (const path of placeholderPaths(object)) {
    if (isPlaceholder(dig(object, ...path))) object = withPath(object, path, undefined);
  }
  return isKind(object, 'Secret') ? withEncodedStringData(object) : withServiceAccountAlias(object);
}
