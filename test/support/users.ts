import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { refOf } from '../../src/base/object.ts';
import { connect } from '../../src/kube/connect.ts';
import { cluster, eventually, kubeconfig, uniqueName } from './cluster.ts';

const RBAC = 'rbac.authorization.k8s.io';
const folder = mkdtempSync(join(tmpdir(), 'davit-users-'));
const granted = [];

afterAll(async () => {
  rmSync(folder, { recursive: true, force: true });
  await Promise.all(granted.map((object) => cluster.delete(refOf(object))));
});

/** Writes a copy of a kubeconfig with some of the cluster's and the context's fields changed, or another user. */
export function deriveKubeconfig({ cluster: clusterFields = {}, context = {}, user = undefined }, from = kubeconfig) {
  const config = JSON.parse(readFileSync(from, 'utf8'));
  Object.assign(config.clusters[0].cluster, clusterFields);
  Object.assign(config.contexts[0].context, context);
  config.users[0].user = user ?? config.users[0].user;
  const path = join(folder, uniqueName('kubeconfig'));
  writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
  return path;
}

/** A ServiceAccount with `rules` in its namespace and `clusterRules` everywhere. Gives `kubeconfig`, `token`, `username`. */
export async function limitedUser(namespace, rules, clusterRules = []) {
  const name = uniqueName('user');
  const account = await cluster.create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } });
  const grant = async (kind, metadata, wanted) => {
    // A right to a made-up object shows when the authorizer has seen this binding.
    const marker = { apiGroups: [''], resources: ['podtemplates'], resourceNames: [`${name}-${kind}`], verbs: ['get'] };
    const common = { apiVersion: `${RBAC}/v1`, metadata };
    const binding = {
      roleRef: { apiGroup: RBAC, kind, name },
      subjects: [{ kind: 'ServiceAccount', name, namespace }],
    };
    granted.push(await cluster.create({ ...common, kind, rules: [...wanted, marker] }));
    granted.push(await cluster.create({ ...common, kind: `${kind}Binding`, ...binding }));
    return { verb: 'get', apiVersion: 'v1', kind: 'PodTemplate', namespace, name: marker.resourceNames[0] };
  };
  const markers = [await grant('Role', { name, namespace }, rules)];
  if (clusterRules.length > 0) markers.push(await grant('ClusterRole', { name }, clusterRules));

  const annotations = { 'kubernetes.io/service-account.name': account.metadata.name };
  const metadata = { name, namespace, annotations };
  const secret = await cluster.create({
    apiVersion: 'v1',
    kind: 'Secret',
    type: 'kubernetes.io/service-account-token',
    metadata,
  });
  const token = atob(await eventually(async () => (await cluster.get(refOf(secret))).data?.token));
  const path = deriveKubeconfig({ user: { token }, context: { namespace } });

  const asUser = await connect({ kubeconfig: path });
  await eventually(async () => (await asUser.denied(markers).catch(() => markers)).length === 0);
  asUser.close();
  return { kubeconfig: path, token, username: `system:serviceaccount:${namespace}:${name}` };
}
