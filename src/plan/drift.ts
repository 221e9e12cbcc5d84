import { dig, isJsonObject, sameJson } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import { describeChange, type FieldChange } from '../resource/field-diff.ts';
import { BY_HAND, describeFields, entriesOf, type FieldSet, managersOf } from '../resource/managed-fields.ts';
import type { Drift, HandEdit } from './plan.ts';
import type { Task } from './task.ts';
import { managerOf } from './write-spec.ts';

/** The changes that undo someone else's. `changes` and `shown` are in their masked form. */
export function driftOf(
  { live, spec, isForeign, resource, decision }: Task,
  changes: readonly FieldChange[],
  shown: KubeObject,
): Drift[] {
  if (!live || isForeign || spec.endsInjection || resource.role === 'injection') return [];
  const [last] = spec.earlier;
  return changes.flatMap((change): Drift[] => {
    const { path, before, after } = change;
    const managers = before === undefined ? [] : managersOf(live, path);
    const wanted = dig(resource.object, ...path);
    const wasRemoved = before === undefined && wanted !== undefined && sameJson(wanted, dig(last, ...path));
    // What controllers have filled in goes with the old object, and they fill it in again.
    const isRefilled =
      decision.action === 'recreate' && wanted === undefined && !managers.some((one) => BY_HAND.test(one));
    const wasChanged = managers.length > 0 && !managers.includes(managerOf(spec)) && !isRefilled;
    return wasRemoved || wasChanged
      ? [{ field: describeChange(change, shown), managers, live: before, planned: after }]
      : [];
  });
}

/** A described field, and those that it lies within. */
function withEnclosing(field: string): string[] {
  return [...field.matchAll(/[.[]|$/g)].map(({ index }) => field.slice(0, index));
}

/** The server drops some fields, such as those of a Service's former type, after it has noted who set them. */
function stillIn(object: unknown, fields: FieldSet): FieldSet {
  const entries = Object.entries(fields).flatMap(([member, inner]) => {
    if (!member.startsWith('f:') || !isJsonObject(inner)) return [[member, inner]];
    const value = dig(object, member.slice(2));
    const rest = stillIn(value, inner);
    const isEmptied = Object.keys(rest).length === 0 && Object.keys(inner).length > 0;
    return value === undefined || isEmptied ? [] : [[member, rest]];
  });
  return Object.fromEntries(entries);
}

/** The fields that were set by hand and that the plan leaves. */
export function handEditsOf({ live, planned, decision, resource }: Task): HandEdit[] {
  if (!live || decision.action === 'recreate' || resource.role !== 'object') return [];
  const afterwards = planned.metadata.managedFields ? planned : live;
  return entriesOf(afterwards).flatMap(({ manager = '', fieldsV1 = {} }) => {
    // After an adoption, these hold the whole object as it was first deployed.
    if (!BY_HAND.test(manager) || manager === 'kubectl-create') return [];
    const ours = new Set(
      entriesOf(afterwards)
        .filter((entry) => entry.manager === 'helm')
        .flatMap((entry) => describeFields(entry.fieldsV1 ?? {}))
        .flatMap(withEnclosing),
    );
    const staying = decision.action === 'update' ? stillIn(planned, fieldsV1) : fieldsV1;
    const fields = describeFields(staying).filter(
      (field) => !ours.has(field) && !field.includes('kubectl.kubernetes.io/'),
    );
    return fields.length > 0 ? [{ ...resource.ref, manager, fields }] : [];
  });
}
