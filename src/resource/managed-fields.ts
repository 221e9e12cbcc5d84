import { dig, isJsonObject, type Json, type JsonObject, type JsonPathSteps } from '../base/json.ts';
import type { KubeObject, ManagedFieldsEntry } from '../base/object.ts';
import { FIELD_MANAGER, RELEASE_NAME } from './ownership.ts';

/**
 * A node of `fieldsV1`. Its keys are `f:NAME` for a field, `k:{KEYS}` for an item of a keyed list, `v:VALUE` for
 * an item of a set, and `.` for the node itself. An empty node stands for the whole value.
 */
export type FieldSet = JsonObject;

/** The field managers of tools that people drive by hand. */
export const BY_HAND: RegExp = /^(kubectl|k9s|oc$|Mozilla|node-fetch|dashboard|headlamp|lens|freelens)/i;

/** On AKS, it adds to every webhook's `namespaceSelector`, and does so again whenever that is reset. */
export const AKS_ENFORCER = 'admissionsenforcer';

export function entriesOf(live: KubeObject): ManagedFieldsEntry[] {
  return (live.metadata.managedFields ?? []).filter((entry) => entry.subresource !== 'status');
}

/** Helm goes by the name of its executable, such as `helm3` or `helm-controller`, but always sets its own marks. */
export function isHelmEntry({ manager, subresource, fieldsV1 }: ManagedFieldsEntry): boolean {
  const holdsMark = dig(fieldsV1, 'f:metadata', 'f:annotations', `f:${RELEASE_NAME}`) !== undefined;
  return !subresource && (manager === FIELD_MANAGER || holdsMark);
}

/** Helm 3 owns fields by `Update`, which the server takes for another owner than the same name by `Apply`. */
export function isClientSideEntry(entry: ManagedFieldsEntry): boolean {
  return entry.operation === 'Update' && isHelmEntry(entry);
}

export function appliedFields(live: KubeObject, manager: string): FieldSet | undefined {
  return entriesOf(live).find((entry) => entry.manager === manager && entry.operation === 'Apply')?.fieldsV1;
}

export function childSet(set: FieldSet | undefined, member: string): FieldSet | undefined {
  const child = dig(set, member);
  return isJsonObject(child) ? child : undefined;
}

export function isLeaf(set: FieldSet): boolean {
  return Object.keys(set).length === 0;
}

/** Whether the set holds the node itself, and not only something below it. */
export function holdsNode(set: FieldSet | undefined): boolean {
  return set !== undefined && (isLeaf(set) || '.' in set);
}

/** How the items of a list are told apart: a function giving an item's member name. Undefined for an atomic list. */
export function itemNamer(sets: readonly (FieldSet | undefined)[]): ((item: Json) => string) | undefined {
  const sample = sets.flatMap((set) => Object.keys(set ?? {})).find((member) => member !== '.');
  if (sample?.startsWith('v:')) return (item) => `v:${goJson(item)}`;
  if (!sample?.startsWith('k:')) return undefined;
  return namerByKeys(Object.keys(JSON.parse(sample.slice(2)) as JsonObject));
}

export function namerByKeys(keys: readonly string[]): (item: Json) => string {
  const valueAt = (item: Json, key: string): Json | undefined =>
    dig(item, key) ?? (key === 'protocol' ? 'TCP' : undefined);
  return (item) => `k:${goJson(Object.fromEntries(keys.map((key) => [key, valueAt(item, key)])))}`;
}

/** Go escapes these three in JSON. */
function goJson(value: Json): string {
  return JSON.stringify(value).replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

interface Shape {
  isLeaf: boolean;
  nameItem: ReturnType<typeof itemNamer>;
}

/** Each changed field passes through its set, and listing the members of a large one takes long. */
const shapes = new WeakMap<FieldSet, Shape>();

/** Whether the set holds the field at that path of `live`, or something below it. */
export function holdsPath(root: FieldSet | undefined, live: KubeObject, path: JsonPathSteps): boolean {
  let set = root;
  let value: Json | undefined = live;
  for (const step of path) {
    if (set === undefined) return false;
    const shape: Shape = shapes.get(set) ?? { isLeaf: isLeaf(set), nameItem: itemNamer([set]) };
    shapes.set(set, shape);
    if (set !== root && shape.isLeaf) return true;
    value = dig(value, step);
    const member: string | undefined = typeof step === 'string' ? `f:${step}` : shape.nameItem?.(value ?? null);
    set = member === undefined ? undefined : childSet(set, member);
  }
  return set !== undefined;
}

export function managersOf(live: KubeObject, path: JsonPathSteps): string[] {
  const holders = entriesOf(live).filter((entry) => holdsPath(entry.fieldsV1, live, path));
  return [...new Set(holders.map((entry) => entry.manager ?? 'unknown'))];
}

/** The fields of a set, as text. A list item that it holds whole is one field. */
export function describeFields(set: FieldSet, prefix = ''): string[] {
  return Object.keys(set).flatMap((member) => {
    const child = childSet(set, member);
    if (member === '.' || !child) return [];
    const path = prefix + describeMember(member);
    const isWhole = isLeaf(child) || (member.startsWith('k:') && '.' in child);
    return isWhole ? [path.replace(/^\./, '')] : describeFields(child, path);
  });
}

function describeMember(member: string): string {
  const text = member.slice(2);
  if (member.startsWith('f:')) return /^[\w-]+$/.test(text) ? `.${text}` : `[${JSON.stringify(text)}]`;
  if (!member.startsWith('k:')) return `[${text}]`;
  return `[${Object.entries(JSON.parse(text) as JsonObject)
    .map(([key, value]) => `${key}=${value}`)
    .join(',')}]`;
}
