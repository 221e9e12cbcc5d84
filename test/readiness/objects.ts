/** An object at generation 2. */
export function object(apiVersion, kind, spec = {}, status = {}, metadata = {}) {
  return { apiVersion, kind, metadata: { name: 'x', uid: 'x', generation: 2, ...metadata }, spec, status };
}

/** A workload of three replicas whose controller has seen it. */
export function workload(kind, status, spec = {}, metadata = {}) {
  return object('apps/v1', kind, { replicas: 3, ...spec }, { observedGeneration: 2, ...status }, metadata);
}

export function condition(type, status, more = {}) {
  return { type, status, ...more };
}

export function pod(name, status = {}, metadata = {}) {
  const ownerReferences = [{ uid: 'x', controller: true }];
  return object('v1', 'Pod', {}, status, { name, uid: name, ownerReferences, ...metadata });
}
