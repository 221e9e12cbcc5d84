import { groupBy } from '../base/collections.ts';
import { DavitError } from '../base/errors.ts';
import { dig, digString, type JsonObject, sameJson, stringifyJson, withPath } from '../base/json.ts';
import { describeRef, type KubeObject, keyOf, type ObjectRef, refOf } from '../base/object.ts';
import { isList, objectsIn } from './documents.ts';
import { withoutDuplicateKeys } from './duplicate-keys.ts';
import { normalize } from './normalize.ts';
import { readPolicy } from './policy.ts';
import type { Resource, Role, SourceDocument } from './resource.ts';

export interface ReadOptions {
  role: Role;
  /** For the objects that name none. */
  namespace: string;
  /** Default: every kind is namespaced. */
  isNamespaced?: (type: Pick<ObjectRef, 'apiVersion' | 'kind'>) => boolean;
  /** Default: throw. If it returns, the faulty part is passed over, as an old record must be no obstacle. */
  onFault?: (fault: DavitError) => void;
  onWarning?: (message: string) => void;
}

function raise(fault: DavitError): never {
  throw fault;
}

function identityFault(written: JsonObject, role: Role): string | undefined {
  const missing = ['apiVersion', 'kind'].find((field) => !digString(written, field));
  if (missing) return `an object has no ${missing}`;
  if (isList(written)) return `the items of a ${written.kind} must be a list of objects, each after a dash`;
  const namespace = dig(written, 'metadata', 'namespace') ?? '';
  if (typeof namespace !== 'string' || !/^[a-z0-9-]*$/.test(namespace)) {
    return `a ${written.kind} has a metadata.namespace that is not a valid name: ${stringifyJson(namespace)}`;
  }
  if (digString(written, 'metadata', 'name')) return undefined;
  if (!digString(written, 'metadata', 'generateName'))
    return `a ${written.kind} needs a metadata.name that is a string`;
  return role === 'hook' ? undefined : `a ${written.kind} has only a generateName, which none but a hook may have`;
}

function resourceFrom(written: JsonObject, document: SourceDocument, options: ReadOptions): Resource[] {
  const { role, isNamespaced = (): boolean => true, onFault = raise, onWarning } = options;
  const at = { file: document.source };
  const fault = identityFault(written, role);
  if (fault) {
    onFault(
      new DavitError('manifest', fault, {
        at,
        hint: 'every object needs apiVersion, kind and metadata.name, as strings; quote one that looks like a number',
      }),
    );
    return [];
  }

  const typed = written as KubeObject;
  const namespace = isNamespaced(typed) ? typed.metadata.namespace || options.namespace : undefined;
  const placed = withPath(typed, ['metadata', 'namespace'], namespace);
  const ref = refOf(placed);
  const report = ({ message, hint = 'correct it in the chart or its values' }: DavitError): void =>
    onFault(new DavitError('manifest', `${describeRef(ref)}: ${message}`, { at, hint }));

  const { object, repeatedVariables, keptDuplicates } = withoutDuplicateKeys(normalize(placed, report));
  for (const name of repeatedVariables) {
    onWarning?.(
      `${document.source}: ${describeRef(ref)} sets the variable ${name} more than once; the last value is used`,
    );
  }
  const policy = readPolicy(object, role, report);
  const actualRole = policy.inject ? 'injection' : role;
  return [
    { key: keyOf(ref), ref, object, written, document, role: actualRole, policy, needsClientMerge: keptDuplicates },
  ];
}

/** The objects of those documents, checked, with Lists flattened and policies read. */
export function resourcesFrom(documents: readonly SourceDocument[], options: ReadOptions): Resource[] {
  return documents.flatMap((document) =>
    objectsIn(document.object).flatMap((written) => resourceFrom(written, document, options)),
  );
}

/** Refuses two different definitions of one object. Of identical ones it keeps the first, with a warning. */
export function withoutRepeats(
  resources: readonly Resource[],
  { onFault = raise, onWarning }: Pick<ReadOptions, 'onFault' | 'onWarning'>,
): Resource[] {
  return [...groupBy(resources, ({ key }) => key).values()].map((group) => {
    const first = group[0] as Resource;
    if (group.length === 1) return first;
    const sources = group.map(({ document }) => document.source).join(' and ');
    const message = `${describeRef(first.ref)} is defined more than once, in ${sources}`;
    if (group.every(({ object }) => sameJson(object, first.object))) onWarning?.(message);
    else onFault(new DavitError('manifest', message, { hint: 'rename or remove one of them' }));
    return first;
  });
}
