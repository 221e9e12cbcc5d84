import { amended, isDavitError } from '../base/errors.ts';
import { type Cluster, type Discovery, isKubeError } from '../kube/types.ts';
import type { Resource } from '../resource/resource.ts';
import type { Intent, PlanSettings } from './intent.ts';
import { makePlan, type Work } from './make-plan.ts';

const CRDS_ARE_LEFT = 'you may not change CRDs, so those of crds/ are left as they are';

async function lacksRightsOverCrds(
  cluster: Cluster,
  { operation, wanted }: Intent,
  { selects }: PlanSettings,
  signal: AbortSignal,
): Promise<boolean> {
  const crds = wanted.filter((resource) => resource.role === 'crd' && selects(resource));
  if (operation !== 'upgrade' || crds.length === 0) return false;
  const accesses = crds.map(({ ref }) => ({ verb: 'patch', ...ref }));
  return (await cluster.denied(accesses, { signal })).length > 0;
}

/** A plan that fails shows no warnings, and an unknown kind or field may be due to this one. */
function blameLeftCrds(error: unknown): never {
  throw isDavitError(error, 'rejected') ? amended(error, { details: [...error.details, CRDS_ARE_LEFT] }) : error;
}

/** As `makePlan`. Helm's upgrade leaves `crds/` alone, so a user who has no say over CRDs must still be able to upgrade. */
export async function planWithinRights(
  cluster: Cluster,
  discovery: Discovery,
  intent: Intent,
  settings: PlanSettings,
  signal: AbortSignal,
  onWarning: (message: string) => void,
): Promise<Work> {
  try {
    return await makePlan(cluster, discovery, intent, settings, signal);
  } catch (error) {
    const isForbidden = isKubeError(error, 403) || isDavitError(error, 'forbidden');
    if (!isForbidden || !(await lacksRightsOverCrds(cluster, intent, settings, signal))) throw error;
    onWarning(CRDS_ARE_LEFT);
    const selects = (resource: Resource): boolean => resource.role !== 'crd' && settings.selects(resource);
    return makePlan(cluster, discovery, intent, { ...settings, selects }, signal).catch(blameLeftCrds);
  }
}
