import { describe, test } from 'vitest';
import { annotated, configMap, deployment, hook, secret, service, withPolicy } from '../../support/objects.ts';
import { release } from '../../support/release.ts';

const [OLD, NEW] = ['old-hunter2-value', 'new-hunter2-value'];
const leaks = (text) => [OLD, NEW].flatMap((value) => [value, btoa(value)]).filter((value) => text.includes(value));

describe.concurrent('Secret values', () => {
  const chart = (password) => [
    secret('s', { password, same: OLD }),
    { apiVersion: 'v1', kind: 'List', items: [secret('listed', { password })] },
    hook(secret('hook', { password }), 'pre-install,pre-upgrade'),
    deployment('web', { container: { env: [{ name: 'URL', value: `db://user:${password}@db` }] } }),
  ];

  test('are in no form of the plan or of the run, though the keys that change are', async (context) => {
    const { expect } = context;
    const app = await release(context);
    expect(leaks((await app.tryPlan(chart(OLD))).output + (await app.deploy(chart(OLD))).output)).toEqual([]);
    await app.edit(secret('s'), {
      data: { same: btoa(NEW) },
      metadata: {
        annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(secret('s', { OLD })) },
      },
    });

    for (const format of ['text', 'json', 'markdown'])
      expect(leaks((await app.tryPlan(chart(NEW), '-o', format)).output)).toEqual([]);
    const { changes } = await app.plan(chart(NEW));
    expect(changes.find(({ name }) => name === 's').patch.map(({ path }) => path)).toEqual([
      '/data/password',
      '/data/same',
    ]);
    expect(changes.find(({ name }) => name === 'web').patch).toHaveLength(1);
    expect((await app.tryPlan(chart(NEW), '--show-secrets')).stdout).toContain(btoa(NEW));

    expect(
      leaks((await app.deploy(chart(NEW), '-o', 'json')).output + (await app.uninstall('--dry-run')).output),
    ).toEqual([]);
    expect((await app.live(secret('s'))).data.password).toBe(btoa(NEW));
  });

  test('are in no error, log or history entry', async (context) => {
    const app = await release(context);
    const rejected = await app.refused([
      secret('s', { password: `${OLD}!` }),
      service('web', { externalIPs: [`${OLD}!`] }),
    ]);
    // The simulated container logs its image.
    const crashed = await app.tryDeploy(
      [secret('s', { password: OLD }), deployment('web', { image: `sandbox/crash-loop:${OLD}` })],
      '--logs',
    );
    context.expect(rejected + crashed.output).toContain('(hidden)');
    context.expect(leaks(rejected + crashed.output + (await app.records())[0].info.description)).toEqual([]);
  });

  test('that an annotation names are masked too', async (context) => {
    const app = await release(context);
    const marked = (value) => [
      annotated(configMap('whole', { a: value }), { 'werf.io/sensitive': 'true' }),
      withPolicy(configMap('part', { token: value, open: `shown-${value.length}${value[0]}` }), {
        'sensitive-paths': '$.data.token',
      }),
    ];
    await app.deploy(marked(OLD));
    const { output } = await app.tryPlan(marked(NEW));
    context.expect([leaks(output), output]).toEqual([[], context.expect.stringContaining('shown-17n')]);
  });

  test('of the wrong type are not quoted back', async (context) => {
    const app = await release(context);
    const chart = [
      withPolicy(deployment('web', { container: { env: [{ name: 'PIN', value: 12345678 }] } }), { sensitive: true }),
    ];
    const error = await app.refused(chart);
    context.expect([error.includes('12345678'), error]).toEqual([false, context.expect.stringContaining('| quote')]);
  });

  test('that are generated show as a change, unless lookup keeps them', async (context) => {
    const app = await release(context);
    const generated = 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata:\n  p: {{ VALUE }}\n';
    const fresh = [generated.replace('VALUE', 'randAlphaNum 8 | b64enc')];
    await app.deploy(fresh);
    context.expect((await app.plan(fresh)).changes[0].patch).toMatchObject([{ path: '/data/p' }]);
    const lookedUp = [generated.replace('VALUE', '(lookup "v1" "Secret" .Release.Namespace "s").data.p')];
    context.expect((await app.plan(lookedUp)).hasChanges).toBe(false);
  });
});
