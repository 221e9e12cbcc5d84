import { dig, digObjects, type JsonObject, stringifyJson } from '../base/json.ts';
import { groupOf } from '../base/object.ts';
import type { Api } from './reads.ts';
import { type Access, type CallOptions, isKubeError } from './types.ts';

type Attributes = { verb: string; group: string; resource: string; namespace?: string; name?: string };

/**
 * One review of rules for each namespace clears what it allows. The rest is asked one by one: rules may be incomplete,
 * and do not say whether they hold outside the namespace.
 */
export async function deniedAccesses(
  api: Api,
  accesses: readonly Access[],
  { signal }: CallOptions = {},
): Promise<Access[]> {
  const reviews = new Map<string, Promise<unknown>>();
  const review = (kind: string, spec: JsonObject): Promise<unknown> => {
    const body = stringifyJson({ apiVersion: 'authorization.k8s.io/v1', kind, spec });
    // A review stores nothing; the dry run lets an audit log show that too.
    const path = `/apis/authorization.k8s.io/v1/${kind.toLowerCase()}s?dryRun=All`;
    const headers = { 'content-type': 'application/json' };
    const status =
      reviews.get(body) ??
      api.transport
        .send({ method: 'POST', path, headers, body, signal, serverErrors: 3 })
        .then((reply) => dig(reply.body, 'status'));
    reviews.set(body, status);
    return status;
  };
  const refuses = async (resourceAttributes: Attributes): Promise<boolean> => {
    const status = await review('SelfSubjectAccessReview', { resourceAttributes });
    return dig(status, 'allowed') === false && (dig(status, 'denied') === true || !isUndecided(status));
  };
  const isDenied = async (access: Access): Promise<boolean> => {
    const attributes = await attributesOf(api, access, signal);
    if (!attributes) return false;
    const { namespace, name } = attributes;
    if (namespace) {
      const rules = digObjects(await review('SelfSubjectRulesReview', { namespace }), 'resourceRules');
      if (rules.some((rule) => allows(rule, attributes))) return false;
    }
    // The right to all objects of a kind is usual, and one review of it serves every name.
    const general = access.kind === 'Namespace' ? { ...attributes, namespace: undefined } : attributes;
    return (await refuses({ ...general, name: undefined })) && (!name || refuses(attributes));
  };
  const verdicts = await Promise.all(accesses.map(isDenied));
  return accesses.filter((_, index) => verdicts[index]);
}

/** An authorizer failed. RBAC's complaint about a binding to a missing role leaves its answer sound. */
function isUndecided(status: unknown): boolean {
  const error = dig(status, 'evaluationError');
  return Boolean(error) && !String(error).includes('not found');
}

async function attributesOf(
  api: Api,
  access: Access,
  signal: AbortSignal | undefined,
): Promise<Attributes | undefined> {
  const endpoint = await api.catalog.find(access, signal).catch((error: unknown) => {
    if (isKubeError(error, 503)) return undefined;
    throw error;
  });
  if (!endpoint) return undefined;
  const { verb, name } = access;
  // The server treats a Namespace as lying within itself.
  const ownNamespace = access.apiVersion === 'v1' && access.kind === 'Namespace' ? name : undefined;
  const namespace = endpoint.namespaced ? access.namespace : ownNamespace;
  return { verb, group: groupOf(access.apiVersion), resource: endpoint.plural, namespace, name };
}

function allows(rule: JsonObject, { verb, group, resource, name }: Attributes): boolean {
  const listAt = (key: string): unknown[] => (Array.isArray(rule[key]) ? rule[key] : []);
  const covers = (key: string, value: string): boolean => listAt(key).includes('*') || listAt(key).includes(value);
  const names = listAt('resourceNames');
  return (
    covers('verbs', verb) &&
    covers('apiGroups', group) &&
    covers('resources', resource) &&
    (names.length === 0 || names.includes(name))
  );
}
