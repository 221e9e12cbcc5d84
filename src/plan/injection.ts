import { sha256 } from '../base/hash.ts';
import { digString, isJsonObject, type Json, type JsonPathSteps, withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { DAVIT_PREFIX } from '../resource/annotations.ts';
import { contentOf, describeChange, describePath, diffFields } from '../resource/field-diff.ts';
import { appliedFields, holdsPath, managersOf } from '../resource/managed-fields.ts';
import type { ReleaseId, Resource } from '../resource/resource.ts';

/** What a release has put into an object, as the annotation on that object tells it. */
export interface InjectionTrace {
  release: string;
  namespace: string;
  fields: string[];
}

const TRACE_PREFIX = 'injected.davit.dev/';

export function injectionManager({ name, namespace }: ReleaseId): string {
  return `davit/${namespace}/${name}`;
}

/** One annotation for each release. The name after the slash may have 63 characters. */
export function traceKey({ name, namespace }: ReleaseId): string {
  return `${TRACE_PREFIX}${name}.${sha256(namespace).slice(0, 8)}`;
}

export function tracesOn(target: KubeObject): InjectionTrace[] {
  return Object.entries(target.metadata.annotations ?? {}).flatMap(([key, text]) => {
    if (!key.startsWith(TRACE_PREFIX)) return [];
    try {
      const trace = JSON.parse(text) as InjectionTrace;
      return digString(trace, 'release') && Array.isArray(trace.fields) ? [trace] : [];
    } catch {
      return [];
    }
  });
}

function leafPaths(value: Json | undefined, path: JsonPathSteps): JsonPathSteps[] {
  if (Array.isArray(value) && value.length > 0 && value.every((item) => digString(item, 'name'))) {
    const inner = (item: Json, index: number): JsonPathSteps[] =>
      leafPaths(withPath(item, ['name'], undefined), [...path, index]);
    return value.flatMap(inner);
  }
  const members = isJsonObject(value) ? Object.entries(value) : [];
  return members.length > 0 ? members.flatMap(([key, member]) => leafPaths(member, [...path, key])) : [path];
}

/** The fields to inject: the document without its identity and without its instructions to davit. */
function fieldsOf({ object }: Resource): KubeObject {
  const { name: _name, namespace: _namespace, annotations = {}, ...metadata } = object.metadata;
  const kept = Object.entries(annotations).filter(
    ([key]) => !key.startsWith(DAVIT_PREFIX) && !key.startsWith('werf.io/'),
  );
  return { ...object, metadata: kept.length > 0 ? { ...metadata, annotations: Object.fromEntries(kept) } : metadata };
}

/** The partial object to apply. With no fields, applying it takes back all that the release injected. */
export function injectionFor(resource: Resource, release: ReleaseId, target: KubeObject | undefined): KubeObject {
  const partial = fieldsOf(resource);
  const fields = leafPaths(partial, [])
    .filter((path) => path.length > 1 || !['apiVersion', 'kind', 'metadata'].includes(String(path[0])))
    .map((path) => describePath(path, partial));
  const { name, namespace } = resource.ref;
  // With a UID, the apply fails where it would otherwise create the target.
  const object = { ...partial, metadata: { ...partial.metadata, name, namespace, uid: target?.metadata.uid } };
  if (fields.length === 0) return object;
  const trace: InjectionTrace = { release: release.name, namespace: release.namespace, fields };
  return withPath(object, ['metadata', 'annotations', traceKey(release)], JSON.stringify(trace));
}

/** An injection that the release no longer wants, as one with no fields. */
export function withdrawalOf(resource: Resource): Resource {
  const { apiVersion, kind, name, namespace } = resource.ref;
  const policy = {
    ...resource.policy,
    tracking: { nonBlocking: true },
    deployAfter: [],
    externalDependencies: [],
    weight: 0,
  };
  return { ...resource, policy, object: { apiVersion, kind, metadata: { name, namespace } } };
}

export function isWithdrawal({ role, object }: Resource): boolean {
  return role === 'injection' && object.metadata.annotations === undefined;
}

/** The fields that the injection would change though they are not the release's. */
export function injectionConflicts(target: KubeObject, planned: KubeObject, release: ReleaseId): string[] {
  const [own, manager] = [appliedFields(target, injectionManager(release)), injectionManager(release)];
  const before = contentOf(target);
  const afterwards = appliedFields(planned, manager);
  return diffFields(before, contentOf(planned)).flatMap((change) => {
    // An item added to a list that the server treats as one value replaces the whole list.
    const takesList = typeof change.path.at(-1) === 'number' && !holdsPath(own, target, change.path.slice(0, -1));
    const isAtomic = takesList && holdsPath(afterwards, planned, [...change.path.slice(0, -1), -1]);
    if (change.before === undefined && !isAtomic) return [];
    const others = managersOf(target, change.path).filter((name) => name !== manager);
    const isOurs = holdsPath(own, target, change.path) && (others.length === 0 || change.after === undefined);
    return isOurs
      ? []
      : [`${describeChange(change, before)} is already set${others.length > 0 ? `, by ${others.join(', ')}` : ''}`];
  });
}
