import { abortable } from '../../base/abort.ts';
import { groupBy } from '../../base/collections.ts';
import { groupKindOf } from '../../base/object.ts';
import { type Cluster, type Discovery, isKubeError } from '../../kube/types.ts';
import { DEFAULT_SETTINGS, type Intent, plainIntent } from '../../plan/intent.ts';
import { Observer } from '../../plan/observe.ts';
import { type LiveQuery, type ReadAhead, readLive, startReading } from '../../plan/read-live.ts';
import { isUnavailable, scopeOf } from '../../plan/scope.ts';
import { stagesOf } from '../../plan/stages.ts';
import { maskSides } from '../../resource/mask.ts';
import { releaseRedactor } from '../../resource/redactors.ts';
import type { Resource } from '../../resource/resource.ts';
import { StoredReader } from '../release-state.ts';
import { neverRecreated } from '../restore.ts';
import { openSession, preview, releaseNotFound } from '../session.ts';
import { detailsOf, type ReleaseDetails } from './get.ts';
import { decryptedIn } from './masking.ts';
import { driftIn, type Masks, type ObjectStatus, readinessOf } from './object-status.ts';
import { type InspectOptions, revisionIn } from './revision.ts';

export interface StatusResult {
  release: ReleaseDetails;
  /** Without hooks; none for an uninstalled revision. */
  objects: ObjectStatus[];
}

interface Survey {
  cluster: Cluster;
  discovery: Discovery;
  /** Shared with the observer, so that each object is read once. */
  ahead: ReadAhead;
  /** Undefined for a revision that the cluster is no longer meant to match. */
  observer: Observer | undefined;
  masks: Masks;
  signal: AbortSignal;
}

const UNMASKED: Masks = { sides: (sides) => sides, text: (text) => text };

function isStanding(resource: Resource): boolean {
  return resource.role !== 'hook' && [...stagesOf(resource, 'install'), ...stagesOf(resource, 'upgrade')].length > 0;
}

function queryFor({ ref }: Resource): LiveQuery {
  return { ref, whole: true };
}

/** Objects of one kind in one namespace, so that what cannot be read hides nothing else. */
async function surveyGroup(resources: Resource[], survey: Survey): Promise<ObjectStatus[]> {
  const { cluster, discovery, ahead, observer, masks, signal } = survey;
  const unknown = (message: string): ObjectStatus[] =>
    resources.map(({ ref }) => ({
      ...ref,
      state: 'unknown',
      message,
      unchecked: 'it cannot be read',
      drift: [],
      handEdits: [],
    }));
  if (resources.some(({ ref }) => isUnavailable(discovery, ref) && !discovery.find(ref.apiVersion, ref.kind)))
    return unknown('the API server does not answer for its group');
  try {
    const [live, observations] = await Promise.all([
      readLive(cluster, discovery, resources.map(queryFor), signal, ahead),
      observer?.observe(resources),
    ]);
    return resources.map((resource, index) => {
      const observed = observations?.[index];
      return {
        ...readinessOf(resource, live.get(resource.key), masks),
        ...(observed ? driftIn(observed, masks) : { unchecked: 'a later revision has replaced this one' }),
      };
    });
  } catch (error) {
    if (!isKubeError(error) || error.status === 401) throw error;
    return unknown(error.status === 403 ? 'you lack the right to read it' : masks.text(error.message));
  }
}

/** A revision, with the readiness and drift of each of its objects. It writes nothing. */
export function releaseStatus(cluster: Cluster, options: InspectOptions): Promise<StatusResult> {
  return abortable(options.signal, async () => {
    const session = openSession(cluster, options);
    return preview(session, async ({ history, discovery, signal }) => {
      if (history.length === 0) throw releaseNotFound(session.release);
      const revision = await revisionIn(history, options.revision);
      const record = await revision.record();
      const release = detailsOf(revision, record, options.showSecrets);
      if (revision.status === 'uninstalled') return { release, objects: [] };

      const reader = new StoredReader({ namespace: session.release.namespace, isNamespaced: scopeOf(discovery, []) });
      const stored = await reader.resourcesOf(revision);
      const wanted = stored.filter(isStanding).map(neverRecreated);
      const ahead = startReading(cluster, discovery, wanted.map(queryFor), signal);
      const intent: Intent = {
        ...plainIntent('upgrade', wanted, session.release),
        held: wanted,
        deployed: new Set(wanted.map(({ key }) => key)),
        receipts: record.davit?.receipts ?? {},
        ahead,
      };
      const isCurrent = revision === history[0] || revision.status === 'deployed';
      const observer = isCurrent ? new Observer(cluster, discovery, intent, DEFAULT_SETTINGS, signal) : undefined;
      const redact = releaseRedactor(stored, decryptedIn(record));
      const masks: Masks = options.showSecrets
        ? UNMASKED
        : { sides: (sides) => maskSides(sides, redact), text: redact };
      const groups = [...groupBy(wanted, ({ ref }) => `${groupKindOf(ref)} ${ref.namespace}`).values()];
      const survey = { cluster, discovery, ahead, observer, masks, signal };
      return { release, objects: (await Promise.all(groups.map((group) => surveyGroup(group, survey)))).flat() };
    });
  });
}
