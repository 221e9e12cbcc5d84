import { DavitError } from '../../base/errors.ts';
import { digString, withPath } from '../../base/json.ts';
import { type KubeObject, type ObjectRef, refOf } from '../../base/object.ts';
import type { Cluster } from '../../kube/types.ts';
import { type InjectionTrace, tracesOn } from '../../plan/injection.ts';
import { plainIntent } from '../../plan/intent.ts';
import { checkReleaseName } from '../../release/record.ts';
import { DAVIT_PREFIX } from '../../resource/annotations.ts';
import { resourcesFrom } from '../../resource/from-documents.ts';
import { checkCall } from '../check-call.ts';
import type { OperationResult } from '../options.ts';
import { applyObjects, givenDocument, within } from './operate.ts';
import type { ObjectLike, ObjectOptions, RunPlanOptions } from './options.ts';

export interface InjectOptions extends RunPlanOptions {
  /** Who injects, together with `namespace`. It has the form of a release's name, but needs no record. */
  release: string;
}

type Target = ObjectRef | KubeObject | ObjectLike;

function refTo(target: Target): ObjectRef {
  const ref = digString(target, 'metadata', 'name') ? refOf(target as KubeObject) : (target as ObjectRef);
  if (['apiVersion', 'kind', 'name'].every((field) => digString(ref, field))) return ref;
  throw new DavitError('usage', 'the target needs an apiVersion, a kind and a name');
}

async function change(
  cluster: Cluster,
  partial: KubeObject,
  options: InjectOptions,
  isWanted: boolean,
): Promise<OperationResult> {
  checkCall(cluster, options);
  checkReleaseName(options.release);
  const marked = withPath(partial, ['metadata', 'annotations', `${DAVIT_PREFIX}inject`], 'true');
  return applyObjects(cluster, [marked], options, ({ placement }) => {
    const injections = resourcesFrom([givenDocument(marked)], { ...placement, role: 'object' });
    const release = { name: options.release, namespace: placement.namespace };
    return isWanted
      ? plainIntent('install', injections, release)
      : { ...plainIntent('uninstall', [], release), held: injections };
  });
}

/**
 * Adds the fields of a partial object to the live object of that name, and takes back those of an earlier call that
 * it no longer has. A field that is set to something else is a `conflict`.
 */
export function inject(
  cluster: Cluster,
  partial: KubeObject | ObjectLike,
  options: InjectOptions,
): Promise<OperationResult> {
  return change(cluster, partial as KubeObject, options, true);
}

/** Takes back all that `options.release` has put into the target. A missing target is nothing to do. */
export async function removeInjection(
  cluster: Cluster,
  target: Target,
  options: InjectOptions,
): Promise<OperationResult> {
  const { apiVersion, kind, namespace, name } = refTo(target);
  return change(cluster, { apiVersion, kind, metadata: { namespace, name } }, options, false);
}

/** Who has put what into the target. Empty if the target is missing. */
export function injected(cluster: Cluster, target: Target, options: ObjectOptions = {}): Promise<InjectionTrace[]> {
  return within(cluster, options, 'reading the target', async (signal) => {
    const given = refTo(target);
    const ref = { ...given, namespace: given.namespace || options.namespace };
    const live = await cluster.get(ref, { metadataOnly: true, signal });
    return live ? tracesOn(live) : [];
  });
}
