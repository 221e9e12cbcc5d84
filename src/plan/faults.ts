import { DavitError, type ErrorCode } from '../base/errors.ts';
import { describeRef } from '../base/object.ts';
import type { Access } from '../kube/types.ts';
import type { Resource } from '../resource/resource.ts';

/** A reason why a plan cannot run. */
export interface Fault {
  code: ErrorCode;
  message: string;
  source?: string;
  details?: readonly string[];
  hint?: string;
}

const MOST_SHOWN = 20;

/** An uninstall's hooks come from the stored revision, so no change to the chart helps. */
export const WITHOUT_HOOKS = 'mend the cause, or uninstall without the hooks by adding --no-hooks';

/** Helm leaves a CRD of `crds/` alone once it exists, so a chart's copy may well be older than the cluster's. */
export const WITHOUT_CRDS = '--skip-crds leaves the CRDs of crds/ as they are';

export function faultOf(
  { ref, document }: Resource,
  code: ErrorCode,
  what: string,
  rest: Pick<Fault, 'details' | 'hint'> = {},
): Fault {
  return { code, message: `${describeRef(ref)} ${what}`, source: document.source, ...rest };
}

export function missingRight({ verb, kind, namespace, name }: Access): Fault {
  const where = namespace ? ` in namespace ${namespace}` : '';
  return {
    code: 'forbidden',
    message: `you lack the right to ${verb} ${name ? `${kind} ${name}` : `${kind} objects`}${where}`,
    hint: "ask the cluster's administrator for that right",
  };
}

/** One error for all the faults, so that they can be mended together. */
export function errorFor(faults: readonly [Fault, ...Fault[]]): DavitError {
  const [first] = faults;
  if (faults.length === 1) {
    const at = first.source ? { file: first.source } : undefined;
    return new DavitError(first.code, first.message, { at, details: first.details, hint: first.hint });
  }
  const details = faults
    .slice(0, MOST_SHOWN)
    .flatMap(({ message, source, details: lines = [] }) => [
      `- ${message}${source ? ` (${source})` : ''}`,
      ...lines.map((line) => `    ${line}`),
    ]);
  if (faults.length > MOST_SHOWN) details.push(`- and ${faults.length - MOST_SHOWN} more`);
  const hints = new Set(faults.flatMap(({ hint }) => hint ?? []));
  return new DavitError(first.code, `${faults.length} problems were found, and nothing was changed`, {
    details,
    hint: [...hints].join('; ') || undefined,
  });
}
