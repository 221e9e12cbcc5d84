import { dig, type JsonPathSteps, sameJson } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';
import type { KubeError } from '../kube/types.ts';
import { contentOf, describeChange, diffFields } from '../resource/field-diff.ts';
import { MASK, type Redact } from '../resource/redact.ts';
import { isCustom, isKind, type Resource } from '../resource/resource.ts';
import { locateField, unknownFieldsIn } from './unknown-fields.ts';
import type { WriteSpec } from './write-spec.ts';

// The wordings of Kubernetes' own validation, and the customary one in a CRD's rules.
const IMMUTABLE =
  /immutable|may not (be )?change|cannot (be )?change|updates to .* are forbidden|(can|may) not be (updated|less than (previous value|status))|cannot be (modified|updated)/i;
const MUTABLE_IN_STATEFUL_SET =
  /^spec\.(replicas|ordinals|template|updateStrategy|revisionHistoryLimit|persistentVolumeClaimRetentionPolicy|minReadySeconds)\b/;
export const UNKNOWN_FIELD_HINT: string =
  "check the field's spelling and indentation, or leave it out with --disable-openapi-validation";
/** What comes before the reason when the server cannot read an apply or a patch. The latter quotes the whole object. */
const PREAMBLE = /^failed to create typed patch object \(.*?\): |^patch: Invalid value: "\{.*\}": /s;
const LONGEST_CAUSE = 400;

export function isUnreachableWebhook(error: KubeError): boolean {
  return error.message.includes('failed calling webhook');
}

export function isAdmissionDenial(error: KubeError): boolean {
  return /admission webhook|ValidatingAdmissionPolicy/.test(error.message);
}

/** A quota's controller takes a moment to count a new quota, or to see that something has gone. */
export function isQuotaRefusal(error: KubeError): boolean {
  return error.status === 403 && /exceeded quota|status unknown for quota/.test(error.message);
}

/** Older servers, such as 1.29, give no reason when an apply lacks the right to create. */
export function isMissingRight(error: KubeError): boolean {
  return error.status === 403 && /User ".*" cannot \w+ resource|" is forbidden: $/.test(error.message);
}

/** Whether the object itself is at fault, wherever and whenever it is sent. */
export function isInvalid(error: KubeError): boolean {
  const isSchemaFault = /failed to create typed patch object/.test(error.message);
  return ([400, 413, 422].includes(error.status) || isSchemaFault) && !isAdmissionDenial(error);
}

/**
 * An apply needs the live object to fit its schema, and to convert to each version in its `managedFields`. A CRD that
 * has moved on can break either for good; on older servers, so can a repeated list item. A patch needs neither.
 */
function isOutgrown({ status, message }: KubeError): boolean {
  const isMisfit =
    /typed live object|manager for existing fields|invalid group\/version|field not declared in schema|: expected /.test(
      message,
    );
  return status === 500 && isMisfit && !/typed patch object|(calling|admission|conversion) webhook/.test(message);
}

/** An instruction to Helm 3's patch to replace what it would merge. davit removes what the chart drops anyway. */
function isPatchDirective(object: KubeObject, path: JsonPathSteps): boolean {
  const name = String(path.at(-1));
  return name === '$patch' ? dig(object, ...path) === 'replace' : /^\$(retainKeys$|setElementOrder\/)/.test(name);
}

/** Another way to write the object, if the refusal is one that only server-side apply would give. */
export function fallbackFor(spec: WriteSpec, error: KubeError): WriteSpec | undefined {
  const { object, role } = spec.resource;
  if (role === 'injection') return undefined;
  // Some aggregated APIs, and some proxies, do not know an apply's media type.
  const cannotApply = error.status === 415 || isOutgrown(error);
  if (cannotApply && spec.method !== 'direct') return { ...spec, method: 'direct' };
  if (!isInvalid(error)) return undefined;
  const omits = unknownFieldsIn(error).flatMap((field) => {
    const path = locateField(object, field);
    if (!path || spec.omits.some((omitted) => sameJson([...omitted], [...path]))) return [];
    const isTolerated = spec.toleratesUnknown === 'any' || spec.earlier.some((before) => locateField(before, field));
    return isTolerated || isPatchDirective(object, path) ? [path] : [];
  });
  if (omits.length > 0) return { ...spec, omits: [...spec.omits, ...omits] };
  const isInexpressible = /duplicate entries for key|omits (all )?key field|associative list/.test(error.message);
  if (isInexpressible && spec.method !== 'direct') return { ...spec, method: 'direct' };
  const mayBeNulls = !spec.dropsNulls && isCustom(spec.resource.ref) && /"null"|<nil>/.test(error.message);
  return mayBeNulls ? { ...spec, dropsNulls: true } : undefined;
}

/** What to do about the commonest refusals. */
export function hintFor({ message, subject }: KubeError): string {
  if (subject.kind === 'namespaces') return 'create that namespace first, or add it to the chart';
  if (/expected string, got|unmarshal (number|bool) into .* of type string/.test(message))
    return 'put the value in quotes, in a template with | quote';
  if (/not declared in schema|unknown field/.test(message)) return UNKNOWN_FIELD_HINT;
  return 'correct the chart or its values; davit render shows the object';
}

/** The fields that the refusal calls immutable, narrowed to those that change; none for any other refusal. */
export function immutableFields(error: KubeError, live: KubeObject, merged: KubeObject): string[] {
  if (error.status !== 422 || isAdmissionDenial(error)) return [];
  const named = error.causes.filter(({ message = '' }) => IMMUTABLE.test(message)).map(({ field = '' }) => field);
  const before = contentOf(live);
  const changes = diffFields(before, contentOf(merged));
  const narrowed = named.flatMap((field) => {
    const within = (isRemoval: boolean): string[] =>
      changes
        .filter(({ after }) => (after === undefined) === isRemoval)
        .map((change) => describeChange(change, before))
        .filter(
          (path) => path.startsWith(field) && !(isKind(live, 'StatefulSet') && MUTABLE_IN_STATEFUL_SET.test(path)),
        );
    // A field that seems removed is often a default that the server would add again.
    return [within(false), within(true), [field]].find((paths) => paths.length > 0)?.slice(0, 3) ?? [];
  });
  return [...new Set(narrowed)];
}

/** The server's reasons, one to a line, without secrets and without the whole object that it sometimes quotes. */
export function describeRefusal(
  error: KubeError,
  { object, policy }: Pick<Resource, 'object' | 'policy'>,
  redact: Redact,
): string[] {
  const hidesValues = isKind(object, 'Secret') || policy.sensitive || policy.sensitivePaths.length > 0;
  const hasCauses = error.status === 422 && error.causes.some(({ field }) => field);
  const lines = hasCauses
    ? error.causes.map(({ field = '[]', message = '' }) => (field === '[]' ? message : `${field}: ${message}`))
    : [error.message];
  const shortValues = Object.values(dig(object, 'data') ?? {}).map(String);
  return lines.map((line) => {
    // The server dumps a value of the wrong type in Go's syntax.
    const value = /&\w+\.value\w+\{Value:(.*)\}|&\{(.*)\}/g;
    let text = redact(line.replace(PREAMBLE, '')).replace(value, hidesValues ? MASK : '$1$2');
    if (hidesValues) {
      text = text.replace(/((?:Invalid|Unsupported|Duplicate) value: ).*(: [^:]*)$/s, `$1${MASK}$2`);
      for (const value of shortValues) if (value) text = text.replaceAll(`"${value}"`, MASK);
    }
    return text.length > LONGEST_CAUSE
      ? `${text.slice(0, LONGEST_CAUSE / 2)} ... ${text.slice(-LONGEST_CAUSE / 2)}`
      : text;
  });
}
