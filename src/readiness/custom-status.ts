import { dig, digString, isJsonObject, type JsonObject } from '../base/json.ts';
import { groupOf, type KubeObject } from '../base/object.ts';
import { conditionOf, failed, isOutdated, NOT_OBSERVED, ready, reasonOf, waiting, withReason } from './conditions.ts';
import type { Status } from './types.ts';

const BUILT_IN_GROUP =
  /^(?:[^.]*|(?:admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|internal\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io)$/;

/** The first of these that an object has speaks for the whole of it. */
const READY_CONDITIONS = [
  'Ready',
  'Succeeded',
  'Complete',
  'Completed',
  'Available',
  'Healthy',
  'Established',
  'Programmed',
  'Reconciled',
  'Synced',
  'Accepted',
];
const PHASE_FIELDS = ['phase', 'state', 'status', 'health'];
const FAILED_PHASE = /^(?:failed|failure)$/i;
// Controllers retry after an error, so it is not taken as final.
const PENDING_PHASE =
  /^(?:pending|waiting|creating|initiali[sz]ing|provisioning|starting|installing|deploying|progressing|in.?progress|reconciling|updating|upgrading|scaling|not.?ready|unhealthy|degraded|error)$/i;

export function isCustomResource({ apiVersion }: Pick<KubeObject, 'apiVersion'>): boolean {
  return !BUILT_IN_GROUP.test(groupOf(apiVersion));
}

/** Whether a controller has written the status. One that comes from the CRD's defaults or the chart is no answer. */
export function isAnswered({ status, metadata }: KubeObject): boolean {
  if (!isJsonObject(status) || Object.keys(status).length === 0) return false;
  return (
    metadata.managedFields?.some(
      ({ manager, subresource, fieldsV1 }) =>
        subresource === 'status' || (manager !== 'helm' && fieldsV1?.['f:status']),
    ) ?? true
  );
}

export function customStatus(object: KubeObject): Status {
  if (!isAnswered(object)) return ready('no controller has answered');
  if (dig(object, 'spec', 'suspend') === true || dig(object, 'spec', 'paused') === true) return ready('suspended');
  if (isOutdated(object.status, object)) return waiting(NOT_OBSERVED);
  return statusByConditions(object) ?? statusByPhase(object) ?? ready('reconciled');
}

function statusByConditions(object: KubeObject): Status | undefined {
  const summary = READY_CONDITIONS.map((type) => conditionOf(object, type)).find(Boolean);
  if (isOutdated(summary, object)) return waiting(NOT_OBSERVED);
  const current = (type: string): JsonObject | undefined => {
    const condition = conditionOf(object, type, 'True');
    return isOutdated(condition, object) ? undefined : condition;
  };

  const reconciling = current('Reconciling');
  if (reconciling) return waiting(describe(reconciling));
  // Some controllers leave an old Failed condition beside a true Ready one.
  const failure = current('Stalled') ?? (summary?.status === 'True' ? undefined : current('Failed'));
  if (failure) return failed(describe(failure));
  if (!summary) return undefined;
  if (summary.status === 'True') return ready(describe(summary));
  // For things that run to an end, Succeeded is Unknown until they do.
  return summary.type === 'Succeeded' && summary.status === 'False'
    ? failed(describe(summary))
    : waiting(describe(summary));
}

function statusByPhase(object: KubeObject): Status | undefined {
  for (const field of PHASE_FIELDS) {
    const phase = digString(object, 'status', field);
    if (!phase) continue;
    const message = withReason(`${field} is ${phase}`, reasonOf(object.status));
    if (FAILED_PHASE.test(phase)) return failed(message);
    return PENDING_PHASE.test(phase) ? waiting(message) : ready(message);
  }
  return dig(object, 'status', 'ready') === false ? waiting('ready is false') : undefined;
}

function describe(condition: JsonObject): string {
  return withReason(`${condition.type} is ${condition.status}`, reasonOf(condition));
}
