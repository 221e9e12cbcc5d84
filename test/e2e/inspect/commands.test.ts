import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, test } from 'vitest';
import { auditedRequests, auditMark, cluster, clusterEnv, davit, startDavit } from '../../support/cluster.ts';
import { scratch } from '../../support/files.ts';
import { release } from '../../support/release.ts';
import { completeIn, SHELLS } from '../../support/shells.ts';
import { limitedUser } from '../../support/users.ts';

const object = (kind, name, rest = {}, annotations = undefined) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name, annotations },
  ...rest,
});
const settings = (data) => object('ConfigMap', 'settings', { data });
const login = (password) => object('Secret', 'login', { stringData: { password } });
const testPod = (name, image) =>
  object(
    'Pod',
    name,
    { spec: { restartPolicy: 'Never', containers: [{ name: 'main', image }] } },
    { 'helm.sh/hook': 'test' },
  );
const json = async (app, ...args) => JSON.parse((await app.succeed(...args, '-o', 'json')).stdout);

/** Completion offers nothing once the cluster has taken 2 s, as a busy one may. */
const WITHOUT_DEADLINES = '--import=data:text/javascript,AbortSignal.timeout=()=>AbortSignal.any([])';

/** Stores a record as Helm would. `bytes` takes its place. */
function store(namespace, name, version, status, { day = 1, bytes = undefined, ...fields } = {}) {
  const info = { status, last_deployed: `2025-01-0${day}T00:00:00Z` };
  const record = { name, namespace, version, info, chart: { metadata: { name: 'app', version: '1.0.0' } }, ...fields };
  return cluster.create({
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: {
      namespace,
      name: `sh.helm.release.v1.${name}.v${version}`,
      labels: { owner: 'helm', name, status, version: `${version}` },
    },
    data: { release: btoa((bytes ?? gzipSync(JSON.stringify(record))).toString('base64')) },
  });
}

/** The JSON that a command prints, and its requests in the namespace as sorted `verb resource` lines. */
async function audited(app, ...args) {
  const since = auditMark();
  const result = await json(app, ...args);
  const isOwn = ({ namespace, resource, userAgent }) =>
    namespace === app.namespace && resource !== 'namespaces' && userAgent?.startsWith('davit');
  const requests = await auditedRequests(isOwn, { since });
  return { result, requests: requests.map(({ verb, resource }) => `${verb} ${resource}`).sort() };
}

describe.concurrent('inspecting releases', () => {
  test('history and get fetch no record by itself that came with a list, nor list for one revision', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
    const storeHistory = (name, count) =>
      upTo(count).map((n) => store(app.namespace, name, n, n === count ? 'deployed' : 'superseded', { config: { n } }));
    await Promise.all([...storeHistory('short', 10), ...storeHistory('long', 70)]);

    const short = await audited(app, 'history', 'short');
    expect(short.result.map(({ revision }) => revision)).toEqual(upTo(10));
    expect(short.requests).toEqual(['list secrets', 'list secrets']);
    expect((await json(app, 'history', 'long')).map(({ revision, chart }) => [revision, chart])).toEqual(
      upTo(70).map((n) => [n, 'app-1.0.0']),
    );
    expect(await audited(app, 'get', 'values', 'long', '--revision', '7')).toEqual({
      result: { n: 7 },
      requests: ['get secrets'],
    });
    expect((await audited(app, 'diff', 'long', '7', '8')).requests).toEqual(['get secrets', 'get secrets']);

    await app.edit(object('Secret', 'sh.helm.release.v1.long.v7'), { metadata: { labels: { owner: 'another' } } });
    expect((await app.run('get', 'values', 'long', '--revision', '7')).stderr).toContain('has no revision 7');
  });

  test('status reads each object once', async (context) => {
    const app = await release(context);
    await app.deploy([settings({ a: '1' })]);
    const { requests } = await audited(app, 'status', 'app');
    context.expect(requests).toEqual(['get configmaps', 'list secrets', 'list secrets']);
  });

  test('list filters, sorts and pages the newest revisions, and passes over damage', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await Promise.all([
      store(app.namespace, 'a', 9, 'deployed'),
      store(app.namespace, 'a', 10, 'failed', { day: 3 }),
      store(app.namespace, 'b', 1, 'deployed', { bytes: Buffer.from('junk') }),
      store(app.namespace, 'c', 1, 'pending-install', { day: 2 }),
    ]);
    const names = async (...flags) => (await json(app, 'list', '-q', ...flags)).join('');
    const whole = await app.succeed('list');
    expect(whole.stdout).toMatch(/a .*\t10 .*failed.*app-1.0.0.*\nb .*deployed.*\nc .*pending-install/);
    expect(whole.stderr).toContain('sh.helm.release.v1.b.v1 cannot be read');
    expect(await names('--deployed', '--pending')).toBe('bc');
    expect(await names('-d', '-r')).toBe('acb');
    expect(await names('-r', '--offset', '1', '-m', '1')).toBe('b');
    expect(await names('-f', '^[ab]', '-l', 'status!=deployed')).toBe('a');
    expect((await app.succeed('list', '-m', '2')).stderr).toContain('showing 2 of 3');
    expect((await app.run('list', '-f', '*')).stderr).toContain('not a regular expression');
    const everywhere = JSON.parse((await davit(['list', '-A', '-m', '0', '-o', 'json'])).stdout);
    expect(everywhere.filter(({ namespace }) => namespace === app.namespace)).toHaveLength(3);
    expect((await app.run('get', 'values', 'a', '--revision', '4')).stderr).toContain('the history has 9, 10');
    expect((await app.run('history', 'd')).stderr).toContain('release d was not found');
  });

  test('get masks decrypted values, and keeps injections apart from hooks', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const injection = { kind: 'ConfigMap', name: 'theirs', path: 'app/templates/i.yaml', manifest: 'kind: ConfigMap' };
    await store(app.namespace, 'app', 1, 'deployed', {
      config: { password: 'hunter2-long', pin: 1234, user: 'me' },
      manifest: `url: ${btoa('db://me:hunter2-long@host')}\npin: "1234"\n`,
      hooks: [{ ...injection, events: ['davit-inject'] }],
      davit: { secrets: ['hunter2-long', '1234'] },
    });
    expect(await json(app, 'get', 'values', 'app')).toEqual({ password: '(hidden)', pin: '(hidden)', user: 'me' });
    expect((await json(app, 'get', 'values', 'app', '--show-secrets')).pin).toBe(1234);
    const all = (await app.succeed('get', 'all', 'app')).stdout;
    expect(all).toContain('url: (hidden)\npin: "(hidden)"');
    // The namespace's name has random digits.
    expect(all.replace(app.namespace, '')).not.toMatch(/hunter2|1234/);
    expect((await app.succeed('get', 'hooks', 'app')).stdout).toBe('');
    expect(await json(app, 'get', 'injections', 'app')).toEqual([injection]);
  });

  test('a pipe gets the whole exact manifest, or may close early; tables are harmless', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const manifest = '# \x1b[2J\r\n'.repeat(200_000);
    await store(app.namespace, 'app', 1, 'deployed', {
      manifest,
      info: { status: 'deployed', description: '\x1b[2J' },
    });
    expect((await app.succeed('get', 'manifest', 'app')).stdout === `${manifest}\n`).toBe(true);
    const { child, done } = startDavit(['-n', app.namespace, 'get', 'manifest', 'app']);
    child.stdout.once('data', () => child.stdout.destroy());
    expect(await done).toMatchObject({ code: 0, stderr: expect.stringMatching(/^Context .*\n$/) });
    expect((await app.succeed('history', 'app')).stdout).toContain('\\u001b[2J');
  });

  test('status shows readiness and drift, writes nothing, and serves a reader', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const account = object('ServiceAccount', 'runner');
    const service = object('Service', 'web', { spec: { ports: [{ port: 80 }] } });
    await app.deploy([settings({ mode: 'fast' }), login('first-password'), account, service]);
    expect((await app.succeed('status', 'app')).stdout).toContain('4 of 4 objects ready, 0 drifted\n');

    await app.edit(settings(), { data: { mode: 'slow', extra: 'x' } });
    await app.edit(login(), { stringData: { password: 'second-password' } });
    await app.remove(account);
    const { result, writes } = await app.writesDuring(() => app.succeed('status', 'app'));
    expect(writes).toEqual([]);
    expect(result.stdout).toContain('data.mode was set to "slow" by kubectl-edit; the chart sets it to "fast"');
    expect(result.stdout).toContain('data.password was set to "(hidden, old value)"');
    expect(result.stdout).toContain('that kubectl-edit added: data.extra');
    expect(result.stdout).toContain('3 of 4 objects ready, 3 drifted\n');
    expect((await app.succeed('status', 'app', '-o', 'json')).stdout).not.toContain(btoa('second-password'));

    const rules = [
      { apiGroups: [''], resources: ['secrets', 'configmaps', 'serviceaccounts'], verbs: ['get', 'list'] },
    ];
    const { kubeconfig } = await limitedUser(app.namespace, rules);
    const { objects } = await json(app, 'status', 'app', '--kubeconfig', kubeconfig);
    expect(Object.fromEntries(objects.map(({ name, state, unchecked }) => [name, [state, unchecked]]))).toEqual({
      settings: ['ready', 'a dry run takes the right to patch it'],
      login: ['ready', 'a dry run takes the right to patch it'],
      runner: ['missing', undefined],
      web: ['unknown', 'it cannot be read'],
    });
  });

  test('diff compares the chart, values and objects, and hides secrets', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const files = (version, mode, other) => ({
      'Chart.yaml': `apiVersion: v2\nname: app\nversion: ${version}`,
      'templates/a.yaml': settings({ mode }),
      'templates/b.yaml': login('{{ .Values.password }}'),
      'templates/c.yaml': object('ServiceAccount', other),
    });
    await app.deploy(files('1.0.0', 'fast', 'old'), '--set', 'password=pw1,size=1');
    await app.deploy(files('1.1.0', 'slow', 'new'), '--set', 'password=pw2,size=2');
    const { code, stdout } = await app.run('diff', 'app', '1', '2', '--exit-code');
    expect(code).toBe(2);
    for (const part of [
      '+ app 1.1.0',
      '+ size: 2',
      '-   mode: fast',
      'password: (hidden, new value)',
      '1 added, 2 changed, 1 removed',
    ])
      expect(stdout).toContain(part);
    const data = await json(app, 'diff', 'app', '1');
    expect(data.changes.find(({ name }) => name === 'settings').patch).toEqual([
      { op: 'replace', path: '/data/mode', value: 'slow' },
    ]);
    expect(stdout + JSON.stringify(data)).not.toMatch(/pw[12]|cHc[xy]/);
    expect((await app.succeed('diff', 'app', '1', '2', '--show-secrets')).stdout).toContain('+ password: pw2');
    expect((await app.succeed('diff', 'app', '2', '2', '--exit-code')).stdout).toContain('No differences');
    expect((await app.succeed('status', 'app', '--revision', '1')).stdout).toContain('a later revision has replaced');
  });

  test('test runs the chosen hooks, stores their results and fails with them', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy([settings({}), testPod('a-good', 'busybox'), testPod('b-bad', 'sandbox/crash-loop')]);
    const phases = async () =>
      (await app.records()).flatMap(({ hooks }) => hooks.map(({ last_run }) => last_run.phase));

    const passed = await app.succeed('test', 'app', '--filter', '!name=b-bad', '--logs');
    expect(passed.stdout).toMatch(/TEST SUITE: +a-good\n.*\n.*\nPhase: +Succeeded\n\nPOD LOGS: a-good\n./);
    expect(await phases()).toEqual(['Succeeded', '']);
    const failed = await app.run('test', 'app');
    expect(failed.code).toBe(1);
    expect(failed.stderr).toMatch(/a-good\/main \|[\s\S]*error: .*b-bad/);
    expect(await phases()).toEqual(['Succeeded', 'Failed']);
    expect(await app.statuses()).toEqual(['deployed']);
    expect(await app.live(settings())).toBeDefined();
    expect((await app.run('test', 'app', '--filter', 'name=typo')).stderr).toContain('its tests are a-good, b-bad');
  });

  for (const { shell, isInstalled } of SHELLS) {
    test.skipIf(!isInstalled)(`${shell} completes commands, flags and names from the cluster`, async (context) => {
      const { namespace } = await release(context);
      await store(namespace, 'webshop', 17, 'deployed');
      const folder = scratch(
        { 'prod-values.yaml': '', config: 'contexts: [{name: "arn:aws:eks/prod"}]' },
        context.onTestFinished,
      );
      const cases = [
        ['davit rollb', 'ack'],
        ['davit get mani', 'fest'],
        ['davit list --all-n', 'amespaces'],
        ['davit list --output=ya', 'ml'],
        [`davit -n ${namespace.slice(0, -1)}`, namespace.slice(-1)],
        [`davit -n ${namespace} status w`, 'ebshop'],
        [`davit diff webshop --namespace=${namespace} `, '17'],
        [`davit list --kubeconfig ${join(folder, 'config')} --kube-context arn:aws:e`, 'ks/prod'],
        ['davit deploy web chart -f prod-v', 'alues.yaml'],
        ['davit status --kube-context absent prod-v', ''],
      ];
      const completed = await completeIn(
        shell,
        cases.map(([typed]) => typed),
        { folder, env: { ...clusterEnv, NODE_OPTIONS: WITHOUT_DEADLINES } },
      );
      context.expect(completed).toEqual(cases.map((parts) => parts.join('')));
    });
  }
});
