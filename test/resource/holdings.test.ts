import { expect, test } from 'vitest';
import { exclusiveHoldings } from '../../src/resource/holdings.ts';

const object = (apiVersion, kind, name, spec, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, namespace: 'shop', ...metadata },
  spec,
});
const balancer = (spec, annotations?) =>
  object('v1', 'Service', 'lb', { type: 'LoadBalancer', ...spec }, { annotations });
const certificate = (secretName, metadata?) =>
  object('cert-manager.io/v1', 'Certificate', 'c', { secretName }, metadata);
const external = (name, target?) => object('external-secrets.io/v1', 'ExternalSecret', name, { target });
const compete = (one, other) => exclusiveHoldings(one).some((holding) => exclusiveHoldings(other).includes(holding));

test.for([
  'metallb.universe.tf/loadBalancerIPs',
  'lbipam.cilium.io/ips',
  'io.cilium/lb-ipam-ips',
  'service.beta.kubernetes.io/azure-load-balancer-ipv4',
])('load balancers compete for the address in %s', (annotation) => {
  const asking = balancer({}, { [annotation]: '192.0.2.1' });
  expect(compete(asking, balancer({ loadBalancerIP: '192.0.2.1' }))).toBe(true);
  expect(compete(asking, balancer({ loadBalancerIP: '192.0.2.2' }))).toBe(false);
});

test('Services that ask for no address do not compete', () => {
  const internal = balancer({ loadBalancerIP: '' }, { 'networking.gke.io/load-balancer-type': 'Internal' });
  const inside = balancer({ type: 'ClusterIP', loadBalancerIP: '192.0.2.1' });
  expect([internal, inside].flatMap(exclusiveHoldings)).toEqual([]);
});

test('custom resources compete for the Secret that they write', () => {
  expect(compete(certificate('tls'), certificate('tls'))).toBe(true);
  expect(compete(certificate('tls'), certificate('tls', { namespace: 'other' }))).toBe(false);
  expect(compete(external('keys'), external('renamed', { name: 'keys' }))).toBe(true);
  expect(compete(external('keys'), external('renamed'))).toBe(false);
});
