import { expect, test } from 'vitest';
import { strangersAmong } from '../../src/plan/occupants.ts';

test('what a cluster puts into every namespace is no stranger', () => {
  const object = (kind, name) => ({ apiVersion: 'v1', kind, metadata: { name, namespace: 'shop', uid: kind + name } });
  const objects = [
    ...['kube-root-ca.crt', 'openshift-service-ca.crt', 'istio-ca-root-cert', 'theirs'].map((name) =>
      object('ConfigMap', name),
    ),
    object('ServiceAccount', 'default'),
    object('Secret', 'istio-ca-root-cert'),
  ];
  expect(strangersAmong({ objects, incomplete: false }, new Set(), () => false)).toEqual([
    'ConfigMap shop/theirs',
    'Secret shop/istio-ca-root-cert',
  ]);
});
