import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { pathOf } from '../../src/kube/kubeconfig.ts';
import { resolveNamespace, resolveTarget } from '../../src/kube/target.ts';
import { scratch } from '../support/files.ts';

const config = (name, server) => `
current-context: ${name}
contexts: [{name: ${name}, context: {cluster: main, user: ${name}, namespace: ns-${name}}}]
clusters: [{name: main, cluster: {server: "${server}", certificate-authority: ca.crt, tls-server-name: inner}}]
users: [{name: ${name}, user: {tokenFile: token}}]
`;

function useFiles(files, ...names) {
  const folder = scratch(files);
  vi.stubEnv('KUBECONFIG', names.map((name) => join(folder, name)).join(delimiter));
  return folder;
}

beforeEach(() => void vi.stubEnv('KUBERNETES_SERVICE_HOST', ''));
afterEach(() => void vi.unstubAllEnvs());

test('the first file to set something wins, and paths are relative to their own file', () => {
  const files = { 'a/c': config('a', 'https://a.test'), 'b/c': config('2024', 'https://b.test'), empty: '' };
  const folder = useFiles(files, 'missing', 'empty', 'a/c', 'b/c');
  expect(resolveTarget({})).toMatchObject({ context: 'a', namespace: 'ns-a' });
  const { server, cluster, user } = resolveTarget({ context: '2024' });
  expect(server.host).toBe('a.test');
  expect(pathOf(cluster, 'certificate-authority')).toBe(join(folder, 'a/ca.crt'));
  expect(pathOf(user, 'tokenFile')).toBe(join(folder, 'b/token'));
});

test('a byte order mark and CRLF change nothing', () => {
  useFiles({ c: `\ufeff${config('a', 'https://a.test').replaceAll('\n', '\r\n')}` }, 'c');
  expect(resolveNamespace({})).toBe('ns-a');
});

test('only the first document counts, and booleans are those of YAML 1.1', () => {
  const first = config('a', 'https://a.test').replace('tls-server-name: inner', 'insecure-skip-tls-verify: yes');
  useFiles({ c: `${first}---\n${config('b', 'https://b.test')}---\n` }, 'c');
  const { context, cluster } = resolveTarget({});
  expect([context, cluster.fields['insecure-skip-tls-verify']]).toEqual(['a', true]);
});

test('a KUBECONFIG of separators alone does not mean the default file', () => {
  vi.stubEnv('HOME', scratch({ '.kube/config': config('a', 'https://a.test') }));
  vi.stubEnv('KUBECONFIG', delimiter);
  expect(() => resolveTarget({})).toThrow('lists no file');
});

test('an override displaces what would contradict it', () => {
  useFiles({ c: config('a', 'https://a.test') }, 'c');
  const { cluster, user } = resolveTarget({ server: 'https://b.test', insecureSkipTlsVerify: true, token: 't' });
  expect(cluster.fields).toEqual({ server: 'https://b.test', 'insecure-skip-tls-verify': true });
  expect(user.fields).toEqual({ token: 't' });
});

test('a pod uses its service account, and only for its own cluster', () => {
  const account = useFiles({ token: 't', namespace: 'shop\n' }, 'missing');
  vi.stubEnv('KUBERNETES_SERVICE_HOST', '::1');
  vi.stubEnv('KUBERNETES_SERVICE_PORT', '6443');
  vi.stubEnv('POD_NAMESPACE', '');
  const { server, namespace, user } = resolveTarget({}, account);
  expect([server.host, namespace, pathOf(user, 'tokenFile')]).toEqual(['[::1]:6443', 'shop', join(account, 'token')]);
  expect(resolveTarget({ server: 'https://b.test' }, account).user.fields).toEqual({});
});

test.for([
  ['', /no cluster is configured.*davit sandbox/],
  ['contexts: [{name: a}]', /no current context.*--kube-context: a/],
  ['current-context: b', /no context "b"/],
  ['{current-context: a, contexts: [{name: a, context: {cluster: c}}]}', /cluster "c" of context "a"/],
  ['users: [{name: a}, {name: a}]', /two users/],
  ['token: "secret', /^the kubeconfig is not valid YAML(?!.*secret)/s],
  [config('a', 'https://a.test').replace('ns-a', '[shop]'), /namespace must be text/],
  ['current-context: true', /current-context must be text/],
  [config('a', 'htps://me:secret@a.test').replace('ns-a', 'default'), /"htps:\/\/a.test" is not/],
  ['kind: Pod', /not a kubeconfig/],
])('refuses %j, though rendering needs no cluster', ([content, message]) => {
  useFiles({ c: content }, 'c');
  const complaint = () => {
    try {
      return resolveTarget({});
    } catch (error) {
      return `${error.message} ${error.hint}`;
    }
  };
  expect(complaint()).toMatch(message);
  expect(resolveNamespace({})).toBe('default');
});
