import type { ReleaseOptions } from '../actions/options.ts';
import { readPlanFile, type SavedRelease } from '../actions/saved-plan.ts';
import { abortable } from '../base/abort.ts';
import type { Cluster } from '../kube/types.ts';
import type {
  ImportOptions,
  ImportResult,
  RenderedRelease,
  SavedStack,
  StackOptions,
  StackPlan,
  StackPlanOptions,
  StackRenderOptions,
  StackResult,
  StackRunOptions,
} from './types.ts';

/** What `deployStack` would do. It writes nothing to a cluster. */
export async function planStack(options: StackPlanOptions = {}): Promise<StackPlan> {
  return (await import('./operations.ts')).plan(options, 'deploy');
}

/**
 * Deploys the releases of a davit.yaml. It throws only before the first write; after that, the result says how each
 * release ended.
 */
export async function deployStack(options: StackOptions = {}): Promise<StackResult> {
  return (await import('./operations.ts')).run(options, 'deploy');
}

/** What `uninstallStack` would do. It writes nothing. */
export async function planUninstallStack(options: StackOptions & { file: string }): Promise<StackPlan> {
  return (await import('./operations.ts')).plan(options, 'uninstall');
}

/** Uninstalls the releases of a davit.yaml, each before those that it needs. */
export async function uninstallStack(options: StackOptions & { file: string }): Promise<StackResult> {
  return (await import('./operations.ts')).run(options, 'uninstall');
}

/** Reads what `plan` or `planStack` saved. Only the plan of a davit.yaml has `releases`. */
export function readAnySavedPlan(file: string): SavedRelease | SavedStack {
  return readPlanFile(file) as SavedRelease | SavedStack;
}

/** Runs what a saved plan showed, generated values included. If any part no longer holds, nothing is changed. */
export async function deploySavedStack(saved: SavedStack, options: StackRunOptions = {}): Promise<StackResult> {
  return (await import('./operations.ts')).runSaved(saved, options);
}

/** Renders the releases of a davit.yaml without a cluster, each after those that it needs. */
export async function renderStack(options: StackRenderOptions = {}): Promise<RenderedRelease[]> {
  return (await import('./render.ts')).renderReleases(options);
}

/** Writes a davit.yaml, values files and charts from the releases of a namespace. It overwrites nothing. */
export async function importReleases(
  cluster: Cluster,
  options: ImportOptions & Omit<ReleaseOptions, 'release'> = {},
): Promise<ImportResult> {
  const { importFromCluster } = await import('./import/from-cluster.ts');
  return abortable(options.signal, () => importFromCluster(cluster, options));
}

/** Writes a davit.yaml from a helmfile.yaml that is plain YAML. It overwrites nothing. */
export async function importHelmfile(helmfile: string, options: ImportOptions = {}): Promise<ImportResult> {
  return (await import('./import/from-helmfile.ts')).importFromHelmfile(helmfile, options);
}
