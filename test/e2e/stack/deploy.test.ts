import { createHash } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { encryptSecretFile, generateSecretKey } from '../../../src/index.ts';
import {
  auditedRequests,
  auditMark,
  cluster,
  davit,
  eventually,
  kubeconfig,
  uniqueName,
} from '../../support/cluster.ts';
import { object, objects, pod, scene } from './scene.ts';

const removeNamespace = (name) => () => cluster.delete({ apiVersion: 'v1', kind: 'Namespace', name }).then(() => {});
const generated = `apiVersion: v1
kind: Secret
metadata: {name: password}
stringData: {password: {{ randAlphaNum 20 }} }`;
const copied =
  '{{ (lookup "v1" "Secret" .Release.Namespace "password").data.password | required "no password" | sha1sum }}';

describe.concurrent('a davit.yaml', () => {
  test('the example goes from nothing to deployed, plans empty and uninstalls', async ({ onTestFinished }) => {
    const namespace = uniqueName('shop');
    onTestFinished(removeNamespace(namespace));
    const options = {
      cwd: join(import.meta.dirname, '../../../charts-examples/environment'),
      env: { SHOP_NAMESPACE: namespace },
    };
    const run = (args) => davit(args.split(' '), options);

    expect(await run('plan --exit-code')).toMatchObject({
      code: 2,
      stdout: expect.stringContaining('3 releases to change'),
    });
    expect(await run('deploy')).toMatchObject({ code: 0, stdout: expect.stringContaining('3 releases: 3 changed') });
    expect(await run('plan --exit-code')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('No changes: 3 releases'),
    });
    expect((await run('uninstall')).stderr).toContain('--file davit.yaml');
    const removed = await run('uninstall --file davit.yaml');
    expect(removed.code).toBe(0);
    expect(removed.stderr.indexOf('Uninstall db')).toBeGreaterThan(removed.stderr.lastIndexOf(`[${namespace}/web]`));
    expect(await cluster.list({ apiVersion: 'v1', kind: 'Secret', namespace, labelSelector: 'owner=helm' })).toEqual(
      [],
    );
  });

  test.for(['at once', 'from a saved plan'])(
    'takes a CRD and a namespace from earlier releases, %s',
    async (how, context) => {
      const { write, run, outcomes, get } = await scene(context);
      const [made, group] = [uniqueName('made'), `${uniqueName('g')}.example.com`];
      const schema = { openAPIV3Schema: { type: 'object' } };
      const spec = {
        group,
        scope: 'Namespaced',
        names: { kind: 'Widget', plural: 'widgets' },
        versions: [{ name: 'v1', served: true, storage: true, schema }],
      };
      const note = `{{ .Capabilities.APIVersions.Has "${group}/v1/Widget" }}`;
      const app = objects(object('Widget', 'w', {}, `${group}/v1`));
      write([
        { name: 'app', namespace: made, needs: ['base'], values: [...app.values, { note }] },
        { name: 'bystander', namespace: made, createNamespace: true },
        {
          name: 'base',
          ...objects(
            object('Namespace', made),
            object('CustomResourceDefinition', `widgets.${group}`, { spec }, 'apiextensions.k8s.io/v1'),
          ),
        },
      ]);

      const plan = JSON.parse((await run('plan -o json --out all.plan')).stdout);
      expect(plan.releases.map(({ name, after }) => [name, after.length])).toEqual([
        ['base', 0],
        ['bystander', 1],
        ['app', 1],
      ]);
      const { by } = await outcomes(how === 'at once' ? 'deploy' : 'deploy --plan all.plan');
      expect(by).toEqual({ base: 'changed', app: 'changed', bystander: 'changed' });
      expect((await get('ConfigMap', 'app', made)).data.note).toBe('true');
      expect((await run('plan --exit-code')).code).toBe(0);
      expect((await outcomes('uninstall --file davit.yaml --no-wait')).code).toBe(0);
    },
  );

  test('several releases create one namespace', async (context) => {
    const { write, outcomes } = await scene(context);
    const namespace = uniqueName('new');
    context.onTestFinished(removeNamespace(namespace));
    write([{ name: 'a', createNamespace: true }, { name: 'b', createNamespace: true }, { name: 'c' }], {
      defaults: { namespace },
    });
    expect((await outcomes('deploy')).by).toEqual({ a: 'changed', b: 'changed', c: 'changed' });
  });

  test('nothing is written unless every release is sound', async (context) => {
    const { write, run, writes } = await scene(context);
    const shared = objects(object('ConfigMap', 'shared'));
    const invalid = objects(object('ConfigMap', 'Not_A_Name'));
    const refusal = async (...releases) => {
      write([{ name: 'sound' }, ...releases]);
      const { code, stderr } = await run('deploy');
      expect(code).toBe(1);
      return stderr;
    };

    expect(await refusal({ name: 'a', ...shared }, { name: 'b', ...shared })).toMatch(
      /ConfigMap \S+\/shared is in releases \S+\/a and \S+\/b\n.*davit.yaml:\d+/,
    );
    expect(await refusal({ name: 'a', needs: ['sound'], ...invalid }, { name: 'b', values: ['absent.yaml'] })).toMatch(
      /2 releases cannot be planned.*\/b: cannot read absent.yaml.*\/a: .*Not_A_Name/s,
    );
    expect(await refusal({ name: 'a', namespace: uniqueName('absent') })).toContain('list that one under needs');
    expect(await writes()).toEqual([]);
  });

  test('data loss in the last release stops the first', async (context) => {
    const { write, run, outcomes, writes } = await scene(context);
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    write([{ name: 'db', wait: false, ...objects(object('PersistentVolumeClaim', 'data', { spec })) }]);
    await outcomes('deploy');
    const since = auditMark();
    for (const db of [{ needs: ['first'] }, { installed: false }]) {
      write([{ name: 'first' }, { name: 'db', ...db }]);
      expect((await run('deploy')).stderr).toMatch(/would destroy data.*\/db: delete PersistentVolumeClaim/s);
    }
    expect(await writes(since)).toEqual([]);
    expect((await outcomes('deploy --allow-data-loss')).by).toEqual({ first: 'changed', db: 'changed' });
  });

  test('a claim that moves to another release is kept, and needs no consent', async (context) => {
    const { write, run, outcomes, get } = await scene(context);
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const holder = { wait: false, takeOwnership: true, ...objects(object('PersistentVolumeClaim', 'data', { spec })) };
    // This deploy waits, as binding the claim later would make the saved plan stale.
    write([{ name: 'a', ...holder, wait: true }]);
    await outcomes('deploy');
    const { uid } = (await get('PersistentVolumeClaim', 'data')).metadata;

    const metadata = { name: 'data', annotations: { 'davit.dev/deploy-on': 'rollback' } };
    write([
      { name: 'a' },
      { name: 'b', ...holder, ...objects(object('PersistentVolumeClaim', 'data', { spec, metadata })) },
    ]);
    expect((await run('plan')).stdout).toContain('data loss');

    write([{ name: 'a' }, { name: 'b', ...holder }]);
    const { stdout } = await run('plan --out saved.plan');
    expect(stdout).toMatch(/moves to release \S+\/b/);
    expect(stdout).not.toMatch(/data loss|to delete/);
    expect((await outcomes('deploy --plan saved.plan')).by).toEqual({ a: 'changed', b: 'changed' });

    write([
      { name: 'b', installed: false },
      { name: 'c', ...holder },
    ]);
    expect((await outcomes('deploy')).by).toEqual({ b: 'changed', c: 'changed' });
    const { metadata: live } = await get('PersistentVolumeClaim', 'data');
    expect([live.uid, live.deletionTimestamp]).toEqual([uid, undefined]);
  });

  test.for([
    ['to a release that needs the old one', ['a'], 'deploy'],
    ['both ways', [], 'deploy'],
    ['both ways, by a saved plan', [], 'deploy --plan saved.plan'],
  ])('claims that move %s are never deleted', async ([, needs, command], context) => {
    const { write, run, outcomes, get } = await scene(context);
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const holding = (name) => objects(object('PersistentVolumeClaim', name, { spec }));
    const head = { defaults: { wait: false, takeOwnership: true } };
    const live = () => Promise.all(['x', 'y'].map(async (name) => (await get('PersistentVolumeClaim', name)).metadata));
    // This deploy waits, as binding a claim later would make the saved plan stale.
    write([
      { name: 'a', ...holding('x') },
      { name: 'b', ...holding('y') },
    ]);
    await outcomes('deploy');
    const before = await live();

    write(
      [
        { name: 'a', ...holding('y') },
        { name: 'b', needs, ...holding('x') },
      ],
      head,
    );
    expect((await run('plan --out saved.plan')).stdout).not.toMatch(/data loss|to delete/);
    const graph = (await run('plan --graph')).stdout;
    expect(graph).toContain('keep PersistentVolumeClaim');
    expect(graph).not.toContain('delete PersistentVolumeClaim');
    expect((await outcomes(command)).by).toEqual({ a: 'changed', b: 'changed' });

    const after = await live();
    expect(after.map(({ uid, deletionTimestamp }) => deletionTimestamp ?? uid)).toEqual(before.map(({ uid }) => uid));
    expect(after.map(({ annotations }) => annotations['meta.helm.sh/release-name'])).toEqual(['b', 'a']);
    expect((await run('plan --exit-code')).code).toBe(0);
  });

  test.for([[['a']], [[]]])('a claim that moves keeps its namespace, with needs %j', async ([needs], context) => {
    const { write, run, outcomes, get } = await scene(context);
    const namespace = uniqueName('data');
    context.onTestFinished(removeNamespace(namespace));
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    const claim = object('PersistentVolumeClaim', 'x', { metadata: { name: 'x', namespace }, spec });
    const head = { defaults: { wait: false, takeOwnership: true } };
    write([{ name: 'a', ...objects(object('Namespace', namespace), claim) }], head);
    await outcomes('deploy');

    write([{ name: 'a' }, { name: 'b', needs, ...objects(claim) }], head);
    const { stdout } = await run('plan');
    expect((await outcomes('deploy')).by).toEqual({ a: 'changed', b: 'changed' });
    expect((await get('Namespace', namespace, '')).metadata.deletionTimestamp).toBeUndefined();
    expect(stdout).toMatch(/Namespace .*it holds PersistentVolumeClaim/);
  });

  test('a failure skips only what needs it, and the summary lists all', async (context) => {
    const { write, run } = await scene(context);
    write([
      { name: 'db' },
      { name: 'api', needs: ['db'], ...objects(pod('api', 'sandbox/crash-loop')) },
      { name: 'edge', needs: ['api'] },
      { name: 'cdn', needs: ['edge'] },
      { name: 'other', needs: ['db'] },
    ]);
    const { code, stdout } = await run('deploy');
    expect(code).toBe(1);
    expect(stdout).toMatch(/db +changed.*api +failed.*other +changed.*edge +skipped +\S+api failed.*cdn +skipped/s);
  });

  test('an interrupt leaves nothing pending, and starts nothing more', async (context) => {
    const { write, start, get } = await scene(context);
    write([
      { name: 'slow', ...objects(pod('slow', 'sandbox/never-ready', 'Always')) },
      { name: 'next', needs: ['slow'] },
    ]);
    const { child, done } = start('deploy');
    await eventually(() => get('Pod', 'slow'));
    child.kill('SIGINT');
    const { code, stdout } = await done;
    expect(code).not.toBe(0);
    expect(stdout).toMatch(/slow +failed.*next +skipped +the run was interrupted/s);
    expect((await get('Secret', 'sh.helm.release.v1.slow.v1')).metadata.labels.status).toBe('failed');
  });

  test('a release is planned afresh after its needs change, and only once if they do not', async (context) => {
    const { write, outcomes, get, namespace } = await scene(context);
    const service = objects(object('Service', 'db', { spec: { ports: [{ port: 80 }] } }));
    const web = {
      name: 'web',
      needs: ['db'],
      values: [{ note: '{{ lookup "v1" "Service" .Release.Namespace "db" | dig "spec" "clusterIP" "" }}' }],
    };
    write([{ name: 'db' }, web]);
    await outcomes('deploy');
    write([{ name: 'db', ...service }, web]);
    expect((await outcomes('deploy')).by).toEqual({ db: 'changed', web: 'changed' });
    expect((await get('ConfigMap', 'web')).data.note).toBe((await get('Service', 'db')).spec.clusterIP);

    const since = auditMark();
    expect((await outcomes('deploy')).by).toEqual({ db: 'unchanged', web: 'unchanged' });
    const requests = await auditedRequests({ namespace, resource: 'secrets' }, { since });
    expect(new Set(requests.map(({ uri }) => uri)).size).toBe(requests.length);
  });

  test('the plan of an installed release is made again only if what its needs change bears on it', async (context) => {
    const { write, run, outcomes, namespace } = await scene(context);
    const group = `${uniqueName('g')}.example.com`;
    const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }];
    const spec = { group, scope: 'Namespaced', names: { kind: 'Widget', plural: 'widgets' }, versions };
    const crd = object('CustomResourceDefinition', `widgets.${group}`, { spec }, 'apiextensions.k8s.io/v1');
    const noteOf = (name) => `{{ lookup "v1" "ConfigMap" .Release.Namespace "${name}" | dig "data" "note" "" }}`;
    const releases = (note, ...definitions) => [
      { name: 'db', values: [{ note }] },
      { name: 'operator', ...objects(...definitions) },
      { name: 'aloof', needs: ['db'], values: [{ note: note + noteOf('elsewhere') }] },
      { name: 'reader', needs: ['db'], values: [{ note: noteOf('db') }] },
      { name: 'asker', needs: ['operator'], values: [{ note: `{{ .Capabilities.APIVersions.Has "${group}/v1" }}` }] },
    ];
    write(releases('old'));
    await outcomes('deploy');
    write(releases('new', crd));

    const since = auditMark();
    const planned = JSON.parse((await run('plan -o json')).stdout).releases;
    const notes = Object.fromEntries(planned.map(({ name, plan }) => [name, plan.changes[0]?.after.data?.note]));
    expect(notes).toMatchObject({ aloof: 'new', reader: 'new', asker: 'true' });
    expect(await auditedRequests({ namespace, name: 'aloof', dryRun: true }, { since })).toHaveLength(1);
  });

  test.for(['--plan all.plan', '--confirm'])('with %s, what runs is what was shown', async (flag, context) => {
    const { write, run, get, cwd } = await scene(context);
    write([
      { name: 'db', ...objects(generated) },
      { name: 'web', needs: ['db'], values: [{ note: `${copied} {{ randAlpha 12 }}` }] },
    ]);
    const planned = await run('plan --out all.plan');
    expect(statSync(join(cwd, 'all.plan')).mode & 0o777).toBe(0o600);
    const deployed = await run(`deploy ${flag}`, { input: 'y\n' });
    expect(deployed.code).toBe(0);

    const { note } = (await get('ConfigMap', 'web')).data;
    expect(flag === '--confirm' ? deployed.stderr : planned.stdout).toContain(note);
    const { password } = (await get('Secret', 'password')).data;
    expect(note).toContain(createHash('sha1').update(password).digest('hex'));
  });

  test('a refusal, or a saved plan of which one part is stale, changes nothing', async (context) => {
    const { write, run, writes, namespace } = await scene(context);
    write([{ name: 'a' }, { name: 'b', needs: ['a'] }, { name: 'old', installed: false }]);
    expect((await run('deploy --confirm', { input: 'n\n' })).stderr).toContain('cancelled');
    await run('plan --out all.plan');
    expect(await writes()).toEqual([]);

    for (const name of ['b', 'old']) {
      await run(`deploy ${name} ./app -n ${namespace}`);
      const since = auditMark();
      expect((await run('deploy --plan all.plan')).stderr).toMatch(
        new RegExp(`/${name}: the saved plan no longer holds`),
      );
      expect(await writes(since)).toEqual([]);
      await run(`uninstall ${name} -n ${namespace}`);
    }
  });

  test('earlier values are not reused, and flags apply to all or are refused', async (context) => {
    const { write, run, get, namespace } = await scene(context);
    const notes = () => Promise.all(['a', 'b'].map(async (name) => (await get('ConfigMap', name)).data.note));
    write([{ name: 'a' }, { name: 'b' }]);
    await run(`deploy --set note=flag -n ${namespace}`);
    expect(await notes()).toEqual(['flag', 'flag']);
    await run('deploy -l name=b');
    expect(await notes()).toEqual(['flag', 'none']);

    const refused = [
      '-f other.yaml',
      '--version 1',
      '--reuse-values',
      '-n elsewhere',
      'a',
      'a ./app -e prod',
      '--prune',
    ];
    const results = await Promise.all(refused.map((flags) => run(`deploy ${flags}`)));
    expect(results.map(({ code, stderr }) => [code, stderr.includes('hint:')])).toEqual(refused.map(() => [1, true]));
    expect(await notes()).toEqual(['flag', 'none']);
  });

  test('each context has its namespace, and two names of one cluster hide no duplicate', async (context) => {
    const { write, run, outcomes, installed, cwd, namespace } = await scene(context);
    const other = await scene(context);
    const config = JSON.parse(readFileSync(kubeconfig, 'utf8'));
    const [{ context: given }] = config.contexts;
    config.contexts.push({ name: 'second', context: { ...given, namespace: other.namespace } });
    writeFileSync(join(cwd, 'kubeconfig'), JSON.stringify(config), { mode: 0o600 });
    const head = { defaults: { namespace: undefined } };

    write(
      [
        { name: 'a', namespace },
        { name: 'b', context: 'second', needs: ['a'] },
      ],
      head,
    );
    expect((await outcomes('deploy --kubeconfig kubeconfig')).code).toBe(0);
    expect([await installed(), await other.installed()]).toEqual([['a'], ['b']]);
    expect((await run('deploy --kubeconfig kubeconfig --kube-context sandbox')).stderr).toContain('in context second');
    write(
      [
        { name: 'a', namespace },
        { name: 'a', namespace, context: 'second' },
      ],
      head,
    );
    expect((await run('plan --kubeconfig kubeconfig')).stderr).toContain('is listed twice');
  });

  test('values from an encrypted file arrive, and show in no output', async (context) => {
    const [first, second] = ['hunter2-first-secret', 'hunter2-second-secret'];
    const template = `apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Release.Name }}
  labels: {token: {{ .Values.token }} }
  annotations: {url: "https://user:{{ .Values.token }}@db", encoded: {{ b64enc .Values.token }} }`;
    const { write, run, get, cwd } = await scene(context, {
      'app/templates/account.yaml': template,
      'app/templates/NOTES.txt': 'Use {{ .Values.token }}',
    });
    const key = await generateSecretKey();
    const env = { SOPS_AGE_KEY: key.keyFileText };
    const file = join(cwd, 'secrets.enc.yaml');
    const release = (...more) => [
      { name: 'a', values: ['secrets.enc.yaml', { note: '{{ .Values.token }}' }, ...more] },
    ];
    const outputs = [];
    const runAll = async (...commands) =>
      outputs.push(...(await Promise.all(commands.map((args) => run(args, { env, input: 'y\n' })))));

    write(release());
    for (const [token, deploy] of [
      [first, 'deploy --confirm'],
      [second, 'deploy -o json'],
    ]) {
      writeFileSync(file, `token: ${token}\n`);
      await encryptSecretFile(file, { age: [key.recipient], inPlace: true });
      await runAll('plan', 'plan -o json', 'plan -o markdown', 'plan --graph');
      await runAll(deploy);
    }
    await runAll('uninstall --file davit.yaml --dry-run');
    expect(outputs.map(({ code }) => code)).toEqual(outputs.map(() => 0));
    expect((await get('ConfigMap', 'a')).data.note).toBe(second);
    for (const broken of [objects(object('ConfigMap', 'X_{{ .Values.token }}')), objects('{{ fail .Values.token }}')]) {
      write(release(...broken.values));
      await runAll('deploy -o json');
      expect(outputs.at(-1).code).toBe(1);
    }

    const shown = outputs.map(({ stdout, stderr }) => stdout + stderr).join('');
    expect(shown).toContain('(hidden)');
    for (const secret of [first, second]) for (const form of [secret, btoa(secret)]) expect(shown).not.toContain(form);
  });
});
