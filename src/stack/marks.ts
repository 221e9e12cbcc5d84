import { DavitError } from '../base/errors.ts';
import type { Cluster } from '../kube/types.ts';
import type { Revision } from '../release/history.ts';
import { DEFAULT_ENVIRONMENT, type Entry, type Stack } from './file/load.ts';

const STACK = 'davit.dev/stack';
const ENVIRONMENT = 'davit.dev/environment';
/** Set where the file does not fix the namespace, so that one file has instances in several. */
const NAMESPACE_FROM = 'davit.dev/namespace-from';
const FROM_CONTEXT = 'context';
const FROM_VARIABLE = 'env.';

export function namespaceSourceOf({ settings }: Entry): string | undefined {
  const variable = settings.variableOf('namespace');
  if (variable) return `${FROM_VARIABLE}${variable}`;
  return settings.get('namespace') ? undefined : FROM_CONTEXT;
}

/** The release labels that say which file a release belongs to. `null` removes one, as left by a former file. */
export function marksOf({ name, environment = DEFAULT_ENVIRONMENT }: Stack, entry: Entry): Record<string, string> {
  if (!name) return { [STACK]: 'null', [ENVIRONMENT]: 'null', [NAMESPACE_FROM]: 'null' };
  return { [STACK]: name, [ENVIRONMENT]: environment, [NAMESPACE_FROM]: namespaceSourceOf(entry) ?? 'null' };
}

export function isMark(label: string): boolean {
  return [STACK, ENVIRONMENT, NAMESPACE_FROM].includes(label);
}

/** Selects the records that this file wrote in this environment. */
export function selectorOf({ name, environment = DEFAULT_ENVIRONMENT }: Stack): string {
  return `${STACK}=${name},${ENVIRONMENT}=${environment}`;
}

/** Says so, if the revision was deployed from another file or environment. */
export function otherOwner(
  { name, environment = DEFAULT_ENVIRONMENT }: Stack,
  revision: Revision | undefined,
): string | undefined {
  const { [STACK]: stack, [ENVIRONMENT]: marked } = revision?.labels ?? {};
  const isOther = stack && (stack !== name || marked !== environment);
  return isOther ? `it was last deployed from the file named ${stack}, in environment ${marked}` : undefined;
}

/** For a run without `-e`, which would take the environment's values from the release. */
export function refuseForgottenEnvironment({ name }: Stack, revision: Revision | undefined): void {
  const { [STACK]: stack, [ENVIRONMENT]: marked = DEFAULT_ENVIRONMENT } = revision?.labels ?? {};
  if (stack !== name || marked === DEFAULT_ENVIRONMENT || revision?.status === 'uninstalled') return;
  throw new DavitError('ownership', `it was deployed in environment ${marked}, and none is chosen`, {
    hint: `add -e ${marked}; or -e ${DEFAULT_ENVIRONMENT}, to take it out of that environment`,
  });
}

/** A file uninstalls nothing that another file or environment has deployed. */
export function refuseForeignRemoval(stack: Stack, revision: Revision | undefined): void {
  const owner = otherOwner(stack, revision);
  if (!revision || !owner) return;
  const { name, namespace } = revision;
  throw new DavitError('ownership', `${owner}, so it is not uninstalled from here`, {
    hint: `use that file and environment, leave it out with -l 'name!=${name}', or run davit uninstall ${name} -n ${namespace}`,
  });
}

/** Whether the file, run as it is now, would have put the release where it is. */
export function isOfThisInstance({ labels, namespace }: Revision, cluster: Cluster): boolean {
  const source = labels[NAMESPACE_FROM];
  if (source === undefined) return true;
  return namespace === (source === FROM_CONTEXT ? cluster.namespace : process.env[source.slice(FROM_VARIABLE.length)]);
}
