import { sha256 } from '../base/hash.ts';
import { digString, isJsonObject, type Json, type JsonPathSteps, withPath } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { DAVIT_PREFIX } from '../resource/annotations.ts';
import { contentOf, describePath, diffFields } from '../resource/field-diff.ts';
import { appliedFields, entriesOf, type FieldSet, holdsPath, managersOf } from '../resource/managed-fields.ts';
import type { ReleaseId, Resource } from '../resource/resource.ts';
import { errorFor, faultOf } from './faults.ts';

/** What a release has put into an object, as the annotation on that object tells it. */
export interface InjectionTrace {
  release: string;
  /** The release's. */
  namespace: string;
  /** Paths such as `spec.template.metadata.labels.team`. Values are not traced. */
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

/** Helm would create and delete the target of a hook, and `crds/` is never taken back. */
export function checkInjections(resources: readonly Resource[]): void {
  const misplaced = resources.find(({ role }) => role === 'injection');
  if (!misplaced) return;
  const hint = 'make it an ordinary template; to inject early or late, use davit.dev/deploy-on';
  throw errorFor([faultOf(misplaced, 'manifest', 'is an injection, so it cannot be a hook or in crds/', { hint })]);
}

/** The managers of the field or, for a default that has none, of the nearest thing around it that has. */
function nearestManagers(target: KubeObject, path: JsonPathSteps): string[] {
  const managers = managersOf(target, path);
  return managers.length > 0 || path.length <= 1 ? managers : nearestManagers(target, path.slice(0, -1));
}

/** The fields that the injection would change though they are not the release's. `planned` is a forced dry run's. */
export function injectionConflicts(target: KubeObject, planned: KubeObject, release: ReleaseId): string[] {
  const manager = injectionManager(release);
  const claimed = appliedFields(planned, manager);
  const content = contentOf(target);
  const conflicts = diffFields(content, contentOf(planned)).flatMap(({ path, before }) => {
    // The server treats some lists and maps as one value, so that adding to one replaces it.
    const whole = wholeValueAround(claimed, target, path);
    const field = whole ?? path;
    if ((before === undefined && !whole) || !holdsPath(claimed, target, field)) return [];
    const holders = managersOf(target, field);
    // A manager that still holds the field afterwards holds only the place, as with an empty map.
    const robbed = holders.filter((name) => name !== manager && !holdsAfterwards(planned, target, name, field));
    const isOurs = holders.includes(manager) || nearestManagers(target, field).join() === manager;
    if (isOurs && robbed.length === 0) return [];
    const by = robbed.length > 0 ? `, by ${robbed.join(', ')}` : '';
    return [`${describePath(field, content)} is already set${by}${whole ? ', and can only be replaced whole' : ''}`];
  });
  return [...new Set(conflicts)];
}

function holdsAfterwards(planned: KubeObject, target: KubeObject, name: string, path: JsonPathSteps): boolean {
  return entriesOf(planned).some((entry) => entry.manager === name && holdsPath(entry.fieldsV1, target, path));
}

/** The list or map above the path that the set holds as one value, if there is one. */
function wholeValueAround(
  set: FieldSet | undefined,
  target: KubeObject,
  path: JsonPathSteps,
): JsonPathSteps | undefined {
  // Only a value that is held whole includes a member that does not exist.
  return path.map((_, length) => path.slice(0, length)).find((above) => holdsPath(set, target, [...above, '\0']));
}
