import { groupBy } from '../base/collections.ts';
import { dig, digString, type JsonPathSteps } from '../base/json.ts';
import { describeRef } from '../base/object.ts';
import type { Discovery } from '../kube/types.ts';
import { describeOwner } from '../resource/ownership.ts';
import type { Redact } from '../resource/redact.ts';
import { isKind } from '../resource/resource.ts';
import { schemaProblems } from '../resource/schema-check.ts';
import { type Circumstances, decide, type Observation, recreationOf } from './decide.ts';
import type { Explainer, Explanation } from './explain.ts';
import { type Fault, faultOf, WITHOUT_CRDS, WITHOUT_HOOKS } from './faults.ts';
import { injectionConflicts, isWithdrawal } from './injection.ts';
import type { Intent, PlanSettings } from './intent.ts';
import type { Observed } from './observe.ts';
import { describeRefusal, hintFor, isMissingRight, isUnreachableWebhook, UNKNOWN_FIELD_HINT } from './refusals.ts';
import { nodePortsOf } from './room.ts';
import { isUnavailable, servedVersion } from './scope.ts';
import { STAGES, type Stage, stagesOf } from './stages.ts';
import type { Task } from './task.ts';

export interface Judgement {
  tasks: Task[];
  faults: Fault[];
  /** Faults that may pass by themselves, such as a webhook that is down. */
  obstacles: Fault[];
}

export interface Court {
  intent: Intent;
  settings: PlanSettings;
  circumstances: Circumstances;
  discovery: Discovery;
  explainer: Explainer;
  redact: Redact;
}

type Finding = { explanation?: Explanation; fault?: Fault; obstacle?: Fault };

function unservedKind({ resource }: Observed, stage: Stage, { discovery, explainer }: Court): Finding {
  const { apiVersion, kind } = resource.ref;
  const explanation = explainer.unserved(resource, stage);
  if (explanation) return { explanation };
  if (isUnavailable(discovery, resource.ref)) {
    const because = `the API server does not answer for ${apiVersion}`;
    const obstacle = faultOf(resource, 'connection', `cannot be checked: ${because}`, {
      hint: 'check the APIService of that group',
    });
    return { explanation: { because, needs: [] }, obstacle };
  }
  const meant = discovery.findByName(kind);
  const other = servedVersion(discovery, resource.ref) ?? (meant?.apiVersion === apiVersion ? meant.kind : undefined);
  const hint = other
    ? `the cluster serves it as ${other}`
    : "install its CRD first, or put that in the chart's crds/ folder";
  return {
    fault: faultOf(resource, 'rejected', `cannot be deployed: the cluster has no kind ${kind} in ${apiVersion}`, {
      hint,
    }),
  };
}

function injectionFinding({ resource, live, planned, refusal }: Observed, { intent, explainer }: Court): Finding {
  if (!live) {
    const explanation = explainer.missingTarget(resource);
    const hint = 'create the target first, or correct its name and namespace';
    return explanation
      ? { explanation }
      : { fault: faultOf(resource, 'rejected', 'does not exist, so nothing can be injected into it', { hint }) };
  }
  const details =
    intent.release && !refusal && planned.metadata.managedFields && !isWithdrawal(resource)
      ? injectionConflicts(live, planned, intent.release)
      : [];
  const hint = 'an injection only adds: drop those fields, or have their owner remove them';
  return details.length > 0
    ? { fault: faultOf(resource, 'conflict', 'conflicts with the injection', { details, hint }) }
    : {};
}

function examine(observed: Observed, stage: Stage, court: Court): Finding {
  const { resource, live, refusal } = observed;
  if (live && observed.isForeign && !court.settings.takeOwnership) {
    const hint = 'rename it in the chart, or adopt it with --take-ownership';
    return { fault: faultOf(resource, 'ownership', `exists and ${describeOwner(live)}`, { hint }) };
  }
  if (resource.role === 'injection' && !refusal) return injectionFinding(observed, court);
  const definition = court.explainer.comingDefinition(resource, stage);
  const { toleratesUnknown, earlier } = observed.spec;
  const mayBeUnknown = (path: JsonPathSteps): boolean =>
    toleratesUnknown === 'any' || earlier.some((object) => dig(object, ...path) !== undefined);
  const problems = definition ? schemaProblems(definition, resource.object, mayBeUnknown) : [];
  if (problems.length > 0) {
    return {
      fault: faultOf(resource, 'rejected', 'does not fit the schema of its CRD', {
        details: problems,
        hint: UNKNOWN_FIELD_HINT,
      }),
    };
  }
  if (observed.isUnserved) return unservedKind(observed, stage, court);
  if (!refusal) return {};

  const explanation = court.explainer.refusal(observed, refusal, stage);
  if (explanation) return { explanation };
  const details = describeRefusal(refusal, resource, court.redact);
  if (isUnreachableWebhook(refusal)) {
    const obstacle = faultOf(resource, 'rejected', 'cannot be written while a webhook is down', {
      details,
      hint: "repair the webhook's backend",
    });
    return { explanation: { because: `a webhook is down: ${details.join('; ')}`, needs: [] }, obstacle };
  }
  if (isMissingRight(refusal)) {
    return {
      fault: faultOf(resource, 'forbidden', `may not be ${live ? 'written' : 'created'}`, {
        details,
        hint: "ask the cluster's administrator for that right",
      }),
    };
  }
  return {
    fault: faultOf(resource, 'rejected', 'would be rejected by the cluster', { details, hint: hintFor(refusal) }),
  };
}

function seenWith(
  { seen, resource, subject }: Observed,
  { because }: Explanation,
  circumstances: Circumstances,
): Observation {
  if (seen.state === 'absent' && resource.role !== 'injection')
    return { state: 'absent', because: `not in the cluster; ${because}` };
  const isReplaced = seen.state === 'terminating' || recreationOf(subject, circumstances) === 'always';
  // Nothing is deleted for an immutable field while its replacement is in doubt.
  return isReplaced ? seen : { state: 'unknown', because };
}

function taskFor(observed: Observed, stage: Stage, { explanation }: Finding, isRepeat: boolean, court: Court): Task {
  const { circumstances, intent } = court;
  const seen = explanation ? seenWith(observed, explanation, circumstances) : observed.seen;
  // An earlier stage has written the object, so what was seen no longer holds.
  const seenNow: Observation = isRepeat ? { state: 'unknown', because: 'an earlier stage writes it too' } : seen;
  const decision = decide(seenNow, observed.subject, circumstances);
  const { resource, live, isForeign } = observed;
  if (decision.action === 'update') {
    if (isForeign && live) decision.reason = `adopted: it ${describeOwner(live)}`;
    else if (resource.role === 'injection')
      decision.reason = isWithdrawal(resource) ? 'the injection is taken back' : 'fields are injected';
  }
  if (decision.reason.includes('volumeClaimTemplates')) decision.reason += '; the existing claims stay as they are';
  // What an uninstall deploys for its own needs does not outlive it.
  if (intent.operation === 'uninstall' && resource.role === 'object')
    decision.deleteOnSuccess = !resource.policy.forbids.includes('delete');
  return { ...observed, seen, stage, decision, needs: explanation?.needs ?? [] };
}

function withWayPast(fault: Fault, { resource: { role } }: Observed, { intent }: Court): Fault {
  if (role === 'crd') return { ...fault, hint: `${fault.hint}; ${WITHOUT_CRDS}` };
  return role === 'hook' && intent.operation === 'uninstall' ? { ...fault, hint: WITHOUT_HOOKS } : fault;
}

/** Decides on each object, and gathers all that stands in the way. */
export function judge(observations: readonly Observed[], court: Court): Judgement {
  const judgement: Judgement = { tasks: [], faults: [], obstacles: [] };
  const turns = observations.flatMap((observed) => {
    const stages = isWithdrawal(observed.resource)
      ? ['main' as const]
      : stagesOf(observed.resource, court.intent.operation);
    return stages.map((stage) => ({ observed, stage }));
  });
  const written = new Set<string>();
  for (const { observed, stage } of STAGES.flatMap((current) => turns.filter((turn) => turn.stage === current))) {
    const { resource } = observed;
    if (isWithdrawal(resource) && !observed.live) continue;
    const isRepeat = written.has(resource.key) && resource.object.metadata.name !== undefined;
    const finding = examine(observed, stage, court);
    const task = taskFor(observed, stage, finding, isRepeat, court);
    const { action, reason } = task.decision;
    if (action !== 'skip') written.add(resource.key);
    judgement.tasks.push(task);

    const isMoot = (action === 'skip' && !observed.isForeign && observed.refusal) || isRepeat;
    if (isMoot) continue;
    if (finding.obstacle) judgement.obstacles.push(finding.obstacle);
    if (finding.fault) judgement.faults.push(withWayPast(finding.fault, observed, court));
    else if (action === 'refuse')
      judgement.faults.push(
        faultOf(resource, 'immutable', `cannot be updated: ${reason}`, { hint: immutableHint(task) }),
      );
  }
  judgement.faults.push(...sharedNodePorts(judgement.tasks));
  return judgement;
}

/** Each dry run finds the port free, as none of them takes it. */
function sharedNodePorts(tasks: readonly Task[]): Fault[] {
  const services = tasks
    .map(({ resource }) => resource)
    .filter(({ ref, role }) => role === 'object' && isKind(ref, 'Service'));
  const claims = [...new Set(services)].flatMap((resource) =>
    [...new Set(nodePortsOf(resource.object))].map((port) => ({ port, resource })),
  );
  return [...groupBy(claims, ({ port }) => port)].flatMap(([port, [first, second]]) =>
    first && second
      ? [
          faultOf(
            second.resource,
            'rejected',
            `asks for node port ${port}, as does ${describeRef(first.resource.ref)}`,
            { hint: 'give each its own' },
          ),
        ]
      : [],
  );
}

function immutableHint({ subject, resource, live, decision }: Task): string {
  const size = digString(live, 'spec', 'resources', 'requests', 'storage');
  // The chart need not have changed: claims are often enlarged by hand.
  if (size && decision.reason?.startsWith('spec.resources.requests.storage'))
    return `ask for the ${size} that it has: a claim cannot shrink, and grows only if its StorageClass allows that`;
  if (subject.keptLive || subject.policy.forbids.includes('delete'))
    return 'undo the change: its resource policy keeps it from being recreated';
  if (isKind(resource.ref, 'PersistentVolumeClaim', 'PersistentVolume'))
    return 'undo the change: recreating it, with --recreate-immutable --allow-data-loss, would delete its data';
  return 'undo the change, or have the object deleted and created anew with --recreate-immutable or the annotation davit.dev/delete-policy: before-creation-if-immutable';
}
