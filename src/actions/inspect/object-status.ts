import { dig } from '../../base/json.ts';
import type { KubeObject, ObjectRef } from '../../base/object.ts';
import { decide } from '../../plan/decide.ts';
import { handEditsOf } from '../../plan/drift.ts';
import type { Observed } from '../../plan/observe.ts';
import type { Drift, HandEdit } from '../../plan/plan.ts';
import { describeRefusal, isMissingRight } from '../../plan/refusals.ts';
import { statusOf } from '../../readiness/status.ts';
import { contentOf, describeChange, diffFields } from '../../resource/field-diff.ts';
import { managersOf } from '../../resource/managed-fields.ts';
import type { Sides } from '../../resource/mask.ts';
import { describeOwner } from '../../resource/ownership.ts';
import type { Redact } from '../../resource/redact.ts';
import { type Resource, runsOnce } from '../../resource/resource.ts';

/** How one object of a release stands in the cluster. */
export interface ObjectStatus extends ObjectRef {
  /** `unknown` if it could not be read. */
  state: 'ready' | 'waiting' | 'failed' | 'missing' | 'unknown';
  message: string;
  /** The fields that differ from the revision. */
  drift: Drift[];
  /** Why it could not be checked for drift. */
  unchecked?: string;
  handEdits: HandEdit[];
  live?: KubeObject;
}

export interface Masks {
  sides(sides: Sides): Sides;
  text: Redact;
}

/** An object's readiness, with nothing said of drift. */
export function readinessOf(resource: Resource, live: KubeObject | undefined, masks: Masks): ObjectStatus {
  const { ref, object, policy } = resource;
  const common = { ...ref, drift: [], handEdits: [] };
  if (live) {
    const { state, message } = statusOf(live, policy.tracking);
    const shown = masks.sides({ before: withoutLastApplied(live), after: undefined }).before;
    return { ...common, state, message: masks.text(message), live: shown };
  }
  const expires = runsOnce(ref) && dig(object, 'spec', 'ttlSecondsAfterFinished') !== undefined;
  return expires || policy.deleteOn.includes('succeeded')
    ? { ...common, state: 'ready', message: 'removed after its run' }
    : { ...common, state: 'missing', message: 'not in the cluster' };
}

/** kubectl's annotation repeats the whole object, where masking by path would not find it. */
function withoutLastApplied(live: KubeObject): KubeObject {
  return { ...live, metadata: { ...live.metadata, annotations: contentOf(live).metadata.annotations } };
}

function differences(live: KubeObject, planned: KubeObject, masks: Masks): Drift[] {
  const sides = masks.sides({ before: contentOf(live), after: contentOf(planned) });
  const [shown, wanted] = [sides.before as KubeObject, sides.after as KubeObject];
  return diffFields(shown, wanted).map((change) => ({
    field: describeChange(change, shown),
    managers: change.before === undefined ? [] : managersOf(live, change.path),
    live: change.before,
    planned: change.after,
  }));
}

/** What the planner's dry run of the stored object shows. Nothing else has changed, so any difference is drift. */
export function driftIn(
  observed: Observed,
  masks: Masks,
): Partial<Pick<ObjectStatus, 'drift' | 'unchecked' | 'handEdits'>> {
  const { resource, live, planned, seen, refusal, subject } = observed;
  if (!live || seen.state === 'terminating') return {};
  if (observed.isForeign) return { unchecked: `it ${describeOwner(live)}` };
  if (observed.isUnserved) return { unchecked: `the cluster no longer serves ${resource.ref.apiVersion}` };
  if (refusal && isMissingRight(refusal)) return { unchecked: 'a dry run takes the right to patch it' };
  if (refusal) return { unchecked: describeRefusal(refusal, resource, masks.text).join('; ') };
  const decision = decide(seen, subject, { recreateImmutable: false, lastFailed: false });
  return {
    drift: seen.state === 'same' ? [] : differences(live, planned, masks),
    handEdits: handEditsOf({ ...observed, stage: 'main', decision, needs: [] }),
  };
}
