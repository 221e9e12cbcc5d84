import { DavitError, messageOf } from '../../base/errors.ts';
import { dig, digString, type Json, type JsonObject, sameJson, stringifyJson } from '../../base/json.ts';
import { groupOf } from '../../base/object.ts';
import type { JsonPatchOperation, LoadedPatch } from './patch-file.ts';

/** Copies of copies double an object each time. The API server takes no more than 3 MiB. */
const MAX_PATCHED_LENGTH = 8 * 1024 * 1024;

function identityOf(object: JsonObject): Record<string, Json | undefined> {
  return {
    kind: dig(object, 'kind'),
    'API group': groupOf(digString(object, 'apiVersion') ?? ''),
    name: dig(object, 'metadata', 'name'),
    namespace: dig(object, 'metadata', 'namespace'),
  };
}

function valueAt(object: JsonObject, pointer: string): Json | undefined {
  const steps = pointer.split('/').slice(1);
  return dig(object, ...steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')));
}

/** The library's `test` does not compare the members of objects, and it writes into a string without complaint. */
function applyOperation(object: JsonObject, operation: JsonPatchOperation): JsonObject {
  const { op, path, value } = operation;
  const parent = path.slice(0, Math.max(0, path.lastIndexOf('/')));
  const holder = valueAt(object, parent);
  if (typeof holder !== 'object' || holder === null) throw new Error(`there is no map or list at ${parent}`);
  if (op === 'test') {
    if (sameJson(valueAt(object, path), value)) return object;
    throw new Error('the value there is a different one');
  }
  const { apply_patch: applyPatch } = require('jsonpatch') as typeof import('jsonpatch');
  const patched: JsonObject = applyPatch(object, [operation]);
  if (op === 'copy' && stringifyJson(patched).length > MAX_PATCHED_LENGTH) throw new Error('it grows beyond 8 MiB');
  return patched;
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
        const [before, after] = [identityOf(original), identityOf(object)];
        const changed = Object.keys(before).find((part) => before[part] !== after[part]);
        if (changed)
          throw fault(
            `changes the ${changed} of ${name}`,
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
