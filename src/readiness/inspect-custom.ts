import { dig, digObjects, stringifyJson } from '../base/json.ts';
import { groupKindOf, groupOf, type KubeObject } from '../base/object.ts';
import { waiting } from './conditions.ts';
import type { Inspector, Shared, Subject } from './context.ts';
import { isAnswered } from './custom-status.ts';

/** Gives a custom resource's controller time to answer, without taking it for granted that there is one. */
export function inspectCustom(subject: Subject, shared: Shared): Inspector {
  const { applied, options, since, startedAt, wake } = subject;
  const { controllers, patience, peers, surroundings } = shared;
  const kind = groupKindOf(applied);
  const controller = controllers.get(kind) ?? { firstAsked: startedAt };
  controllers.set(kind, controller);
  let answered = false;

  /** Until when an answer is expected. */
  function hopeEnds(now: number): number {
    // It has gone unanswered since an earlier deploy.
    if (since - Date.parse(applied.metadata.creationTimestamp ?? '') > patience.operatorStart) return now;
    const answerable = surroundings.fact(`${applied.apiVersion}/${kind}`, () => canHaveStatus(applied, shared), wake);
    if (answerable === false) return now;
    if (peers.anyStarting && now - startedAt < patience.operatorStart) return startedAt + patience.operatorStart;
    // Objects deployed one after another do not each pay for the same silence.
    const { firstAsked, lastAnswer } = controller;
    const lastHope = lastAnswer === undefined ? firstAsked : Math.max(lastAnswer, startedAt);
    return Math.max(lastHope, peers.lastArrivalAt) + patience.firstAnswer;
  }

  return (object, status, now) => {
    if (!answered && isAnswered(object)) {
      answered = true;
      controller.lastAnswer = now;
    }
    // An operator's database is as much the release's workload as a StatefulSet is.
    if (answered && status.state === 'waiting') peers.join(subject);

    if (status.state === 'failed' && mayBeOld(object, applied) && now - startedAt < patience.oldFailure) {
      return waiting(`${status.message} (perhaps from before this change)`);
    }
    if (status.state !== 'ready' || answered || options.policy.readyWhen || options.hook) return status;
    const until = hopeEnds(now);
    return now < until ? { ...waiting('waiting for a controller to answer'), until } : status;
  };
}

/** Whether the status is the one that the write found, and does not say which generation it is about. */
function mayBeOld(object: KubeObject, applied: KubeObject): boolean {
  return (
    applied.metadata.generation !== 1 &&
    dig(object, 'status', 'observedGeneration') === undefined &&
    stringifyJson(object.status) === stringifyJson(applied.status)
  );
}

async function canHaveStatus({ apiVersion, kind }: KubeObject, { cluster, signal }: Shared): Promise<boolean> {
  const plural = (await cluster.discovery({ signal })).find(apiVersion, kind)?.plural;
  if (plural === undefined) return true;
  const group = groupOf(apiVersion);
  const definition = await cluster.get(
    { apiVersion: 'apiextensions.k8s.io/v1', kind: 'CustomResourceDefinition', name: `${plural}.${group}` },
    { signal },
  );
  const version = digObjects(definition, 'spec', 'versions').find(({ name }) => `${group}/${name}` === apiVersion);
  const schema = dig(version, 'schema', 'openAPIV3Schema');
  return Boolean(
    dig(version, 'subresources', 'status') ??
      dig(schema, 'properties', 'status') ??
      dig(schema, 'x-kubernetes-preserve-unknown-fields'),
  );
}
