import { groupBy } from '../base/collections.ts';
import { dig, digString, isJsonObject, type Json, type JsonObject, sameJson, setKey } from '../base/json.ts';
import type { KubeObject, ManagedFieldsEntry } from '../base/object.ts';
import {
  AKS_ENFORCER,
  appliedFields,
  BY_HAND,
  childSet,
  entriesOf,
  type FieldSet,
  holdsNode,
  isHelmEntry,
  isLeaf,
  itemNamer,
  namerByKeys,
} from './managed-fields.ts';
import { STRING_MAPS } from './normalize.ts';
import { FIELD_MANAGER } from './ownership.ts';
import { isCustom } from './resource.ts';

export interface Merge {
  merged: KubeObject;
  /** It removes something that a server-side apply would leave in place. */
  beyondApply: boolean;
}

/** Who has a say in one node. */
interface Claims {
  /** What our last apply set. */
  applied: FieldSet | undefined;
  /** The node in each earlier manifest that had it. */
  earlier: Json[];
  /** The sets of whoever deployed the object before us. They yield. */
  predecessors: FieldSet[];
  /** The sets of everyone else. They stand. */
  others: FieldSet[];
  /** Those of the others who apply. Only they can keep a list item that the chart drops. */
  appliers: FieldSet[];
  /** Those of the others who edit by hand, or only add to a value. They cannot keep a value that the chart drops. */
  editors: FieldSet[];
}

const PREDECESSOR = /^(werf.*|before-first-apply|kubectl-client-side-apply|kubectl-create)$/;
const PROBE_HANDLERS = ['exec', 'httpGet', 'tcpSocket', 'grpc', 'sleep'];
const HANDLER_PARENTS = ['livenessProbe', 'readinessProbe', 'startupProbe', 'postStart', 'preStop'];

/** Whether the wanted node rules out a field, whoever set it: these are the unions of the built-in kinds. */
function rulesOut(parent: string, wanted: JsonObject, field: string): boolean {
  if (parent === 'strategy' || parent === 'updateStrategy') {
    return field === 'rollingUpdate' && (wanted.type === 'Recreate' || wanted.type === 'OnDelete');
  }
  if (parent === 'volumes') return Object.keys(wanted).length > 1;
  const union = HANDLER_PARENTS.includes(parent) ? PROBE_HANDLERS : (UNIONS.get(parent) ?? []);
  return union.includes(field) && union.some((member) => member in wanted);
}

const UNIONS = new Map([
  ['env', ['value', 'valueFrom']],
  ['valueFrom', ['configMapKeyRef', 'secretKeyRef', 'fieldRef', 'resourceFieldRef', 'fileKeyRef']],
  ['spec', ['minAvailable', 'maxUnavailable']],
]);

/** The keys of the common lists of built-in kinds, for an object whose `managedFields` were lost. */
const LIST_KEYS = new Map([
  ...['containers', 'initContainers', 'env', 'volumes', 'imagePullSecrets'].map((list): [string, string[]] => [
    list,
    ['name'],
  ]),
  ['volumeMounts', ['mountPath']],
  ['hostAliases', ['ip']],
  ['ports', ['containerPort', 'port', 'protocol']],
]);

function descend(claims: Claims, member: string, earlier: (node: Json) => Json | undefined): Claims {
  const children = (sets: readonly FieldSet[]): FieldSet[] =>
    sets.map((set) => childSet(set, member)).filter((set) => set !== undefined);
  return {
    applied: childSet(claims.applied, member),
    earlier: claims.earlier.map(earlier).filter((node) => node !== undefined),
    predecessors: children(claims.predecessors),
    others: children(claims.others),
    appliers: children(claims.appliers),
    editors: children(claims.editors),
  };
}

function allSets({ applied, predecessors, others }: Claims): FieldSet[] {
  return [...(applied ? [applied] : []), ...predecessors, ...others];
}

class Merger {
  beyondApply = false;
  readonly #isBuiltIn: boolean;
  readonly #dropsWhole: boolean;

  constructor(isBuiltIn: boolean, dropsWhole: boolean) {
    this.#isBuiltIn = isBuiltIn;
    this.#dropsWhole = dropsWhole;
  }

  value(live: Json | undefined, wanted: Json, claims: Claims, parent: string): Json {
    if (Array.isArray(live) && Array.isArray(wanted)) return this.#list(live, wanted, claims, parent);
    if (!isJsonObject(live) || !isJsonObject(wanted)) return wanted;
    // An atomic map, such as a selector, is owned and replaced as a whole.
    const sets = allSets(claims);
    const wasEmpty = claims.earlier.some((node) => isJsonObject(node) && isLeaf(node));
    const isAtomic = sets.length > 0 && sets.every(isLeaf) && !isLeaf(wanted) && !wasEmpty;
    // An apply would take the emptied map away with its last field, and the next would put it back.
    if (isLeaf(wanted) && !isLeaf(live) && claims.applied && !isLeaf(claims.applied)) this.beyondApply = true;
    return isAtomic ? wanted : this.#map(live, wanted, claims, parent);
  }

  #map(live: JsonObject, wanted: JsonObject, claims: Claims, parent: string): JsonObject {
    const merged: JsonObject = {};
    for (const field of new Set([...Object.keys(live), ...Object.keys(wanted)])) {
      const [liveValue, wantedValue] = [dig(live, field), dig(wanted, field)];
      const inner = descend(claims, `f:${field}`, (node) => dig(node, field));
      let value: Json | undefined;
      if (wantedValue !== undefined) value = this.value(liveValue, wantedValue, inner, field);
      else if (this.#isBuiltIn && rulesOut(parent, wanted, field)) this.#noteRemoval(inner);
      else if (liveValue !== undefined) value = this.#unwanted(liveValue, inner, field, inner.others.length > 0);
      if (value !== undefined) setKey(merged, field, value);
    }
    return merged;
  }

  #list(live: Json[], wanted: Json[], claims: Claims, parent: string): Json[] {
    const sets = allSets(claims);
    const knownKeys = sets.length === 0 && this.#isBuiltIn ? LIST_KEYS.get(parent) : undefined;
    const nameOf = knownKeys ? namerByKeys(knownKeys) : itemNamer(sets);
    if (!nameOf) {
      // With no set to tell, the list may be keyed, and an apply would then remove nothing.
      const isShortened = live.length > wanted.length && claims.earlier.some((list) => !sameJson(list, wanted));
      if (sets.length === 0 && isShortened) this.beyondApply = true;
      return wanted;
    }
    const index = (list: Json): Map<string, Json[]> => groupBy(Array.isArray(list) ? list : [], nameOf);
    const earlierItems = new Map(claims.earlier.map((list) => [list, index(list)]));
    const claimsOn = (name: string): Claims => descend(claims, name, (list) => earlierItems.get(list)?.get(name)?.[0]);

    const unmatched = index(live);
    const merged = wanted.map((item) =>
      this.value(unmatched.get(nameOf(item))?.shift(), item, claimsOn(nameOf(item)), parent),
    );
    const wantedNames = new Set(wanted.map(nameOf));
    // Ports are keyed by number, but their names must be unique too.
    const portNames = new Set(
      this.#isBuiltIn && parent === 'ports' ? wanted.flatMap((port) => digString(port, 'name') ?? []) : [],
    );
    live.forEach((item, position) => {
      if (wantedNames.has(nameOf(item))) return;
      const inner = claimsOn(nameOf(item));
      const rest = portNames.has(digString(item, 'name') ?? '')
        ? this.#noteRemoval(inner)
        : this.#unwanted(item, inner, parent, inner.appliers.some(holdsNode));
      // Others' items keep their place, since moving one would restart pods.
      if (rest !== undefined) merged.splice(position, 0, rest);
    });
    return merged;
  }

  /** What is left of a live value that the chart does not have. */
  #unwanted(live: Json, claims: Claims, parent: string, heldByOthers: boolean): Json | undefined {
    if (claims.applied === undefined && claims.earlier.length === 0) return live;
    if (!heldByOthers) return this.#noteRemoval(claims);
    const isHandEdit = claims.earlier.length > 0 && claims.editors.length === claims.others.length;
    if (allSets(claims).every(isLeaf)) return isHandEdit ? this.#noteRemoval(claims) : live;
    if (this.#dropsWhole && !STRING_MAPS.test(parent) && isJsonObject(live)) return this.#noteRemoval(claims);
    if (Array.isArray(live)) return this.#list(live, [], claims, parent);
    return isJsonObject(live) ? this.#map(live, {}, claims, parent) : live;
  }

  #noteRemoval({ applied, predecessors, others }: Claims): undefined {
    if (applied === undefined || predecessors.length > 0 || others.some(holdsNode)) this.beyondApply = true;
    return undefined;
  }
}

/**
 * Merges as server-side apply does, and also removes what an earlier manifest set and this one drops, whoever
 * among the object's deployers holds the field now. The live object's `managedFields` tell how its lists are keyed.
 * With `dropsWhole`, a block that is dropped, such as a probe, takes along what others have set in it.
 */
export function mergeThreeWay(
  live: KubeObject,
  wanted: KubeObject,
  earlier: readonly KubeObject[],
  dropsWhole = false,
): Merge {
  const applied = appliedFields(live, FIELD_MANAGER);
  const rest = entriesOf(live).filter((entry) => entry.fieldsV1 !== applied);
  const isPredecessor = (entry: ManagedFieldsEntry): boolean =>
    isHelmEntry(entry) || (PREDECESSOR.test(entry.manager ?? '') && !entry.subresource);
  const sets = (entries: readonly ManagedFieldsEntry[]): FieldSet[] => entries.map((entry) => entry.fieldsV1 ?? {});
  const others = rest.filter((entry) => !isPredecessor(entry));
  const isEdit = ({ manager = '', operation, subresource }: ManagedFieldsEntry): boolean =>
    (BY_HAND.test(manager) || manager === AKS_ENFORCER) && operation === 'Update' && !subresource;
  const claims: Claims = {
    applied,
    earlier: [...earlier],
    predecessors: sets(rest.filter(isPredecessor)),
    others: sets(others),
    appliers: sets(others.filter(({ operation }) => operation === 'Apply')),
    editors: sets(others.filter(isEdit)),
  };
  const merger = new Merger(!isCustom(live), dropsWhole);
  const merged = merger.value(live, wanted, claims, '') as KubeObject;
  return { merged, beyondApply: merger.beyondApply };
}
