import { DavitError, messageOf } from '../../base/errors.ts';
import { dig, digString, type JsonObject, sameJson } from '../../base/json.ts';
import type { JsonPatchOperation, LoadedPatch } from './patch-file.ts';

const IDENTITY = [['kind'], ['metadata', 'name'], ['metadata', 'namespace']];

function applyOperation(object: JsonObject, operation: JsonPatchOperation): JsonObject {
  const { apply_patch: applyPatch } = require('jsonpatch') as typeof import('jsonpatch');
  if (operation.op !== 'test') return applyPatch(object, [operation]);
  // The library's own `test` does not compare the members of objects.
  const { found } = applyPatch({ object, found: null }, [
    { op: 'copy', from: `/object${operation.path}`, path: '/found' },
  ]);
  if (!sameJson(found, operation.value)) throw new Error('the value there is a different one');
  return object;
}

function isTarget(object: JsonObject, { target, matchesLabels }: LoadedPatch, namespace: string): boolean {
  return (
    (target.kind === undefined || target.kind === object.kind) &&
    (target.name === undefined || target.name === digString(object, 'metadata', 'name')) &&
    (target.namespace === undefined ||
      target.namespace === (digString(object, 'metadata', 'namespace') || namespace)) &&
    matchesLabels(dig(object, 'metadata', 'labels'))
  );
}

/** Applies patches to one object after another, and notes which of them found a target. */
export class Patcher {
  readonly #patches: readonly LoadedPatch[];
  readonly #namespace: string;
  readonly #used = new Set<LoadedPatch>();

  constructor(patches: readonly LoadedPatch[], namespace: string) {
    this.#patches = patches;
    this.#namespace = namespace;
  }

  apply(original: JsonObject): JsonObject {
    const name = `${original.kind} ${digString(original, 'metadata', 'name')}`;
    let object = original;
    for (const entry of this.#patches) {
      if (!isTarget(object, entry, this.#namespace)) continue;
      this.#used.add(entry);
      entry.patch.forEach((operation, index) => {
        const fault = (why: string, hint: string): DavitError =>
          new DavitError('manifest', `the patch's ${operation.op} at ${operation.path} ${why}`, {
            at: entry.positionOf('patch', index),
            hint,
          });
        try {
          object = applyOperation(object, operation);
        } catch (error) {
          throw fault(`fails on ${name}: ${messageOf(error)}`, 'see the object with davit render, without --patch');
        }
        const changed = IDENTITY.find((path) => dig(object, ...path) !== dig(original, ...path));
        if (changed)
          throw fault(
            `changes the ${changed.at(-1)} of ${name}`,
            "a patch may not change an object's kind, name or namespace",
          );
      });
    }
    return object;
  }

  /** A patch that matches nothing has most likely been outdated by a new version of the chart. */
  checkAllUsed(): void {
    const unused = this.#patches.find((entry) => !this.#used.has(entry));
    if (!unused) return;
    const target = Object.entries(unused.target).map(([key, value]) => `${key} ${value}`);
    throw new DavitError('manifest', `the patch for ${target.join(', ')} matches no object`, {
      at: unused.positionOf('target'),
      hint: 'see the objects with davit render, without --patch',
    });
  }
}
