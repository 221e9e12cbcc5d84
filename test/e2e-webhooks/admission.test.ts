import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { describe, test } from 'vitest';
import { certificateAuthority } from '../support/certificates.ts';
import { cluster, eventually, startDavit } from '../support/cluster.ts';
import { configMap, deployment, service } from '../support/objects.ts';
import { actionsOf, release } from '../support/release.ts';

/** A webhook for the ConfigMaps of one namespace. It stamps them, and denies those for which `denial` gives a reason. */
async function webhook({ onTestFinished }, namespace, denial = async (_request) => undefined) {
  const authority = certificateAuthority();
  // It keeps its port while it is down, or another test's webhook could be given that.
  let isUp = true;
  const server = createServer(authority.issue('webhook'), async (request, response) => {
    if (!isUp) return void request.socket.destroy();
    const review = await json(request);
    const message = await denial(review.request);
    const stamp =
      review.request.kind.kind === 'Pod'
        ? [{ op: 'add', path: '/spec/containers/0/image', value: 'app:1' }]
        : [{ op: 'add', path: '/data/stamp', value: 'seen' }];
    const mutation = review.request.object && { patchType: 'JSONPatch', patch: btoa(JSON.stringify(stamp)) };
    const verdict = message ? { allowed: false, status: { message } } : { allowed: true, ...mutation };
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({
        apiVersion: review.apiVersion,
        kind: review.kind,
        response: { uid: review.request.uid, ...verdict },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  onTestFinished(() => server.close().closeAllConnections());

  const configuration = (fields = {}) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: namespace },
    webhooks: [
      {
        name: `${namespace}.example.com`,
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: { url: `https://127.0.0.1:${port}`, caBundle: btoa(authority.ca) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        matchConditions: [{ name: 'by-people', expression: "!request.userInfo.username.startsWith('system:')" }],
        rules: [
          {
            apiGroups: [''],
            apiVersions: ['v1'],
            operations: ['CREATE', 'UPDATE', 'DELETE'],
            resources: ['configmaps'],
          },
        ],
        ...fields,
      },
    ],
  });
  const probe = () => cluster.create(configMap('probe', { a: '1' }, { namespace }), { dryRun: true });
  return {
    configuration,
    down() {
      isUp = false;
    },
    up() {
      isUp = true;
    },
    isActive: () => eventually(async () => (await probe()).data.stamp),
  };
}

async function withOutsideWebhook(context, denial?) {
  const app = await release(context);
  const hook = await webhook(context, app.namespace, denial);
  await app.place(hook.configuration());
  await hook.isActive();
  return { app, hook };
}

describe.concurrent("someone else's webhook", () => {
  test('mutates without causing a diff, and its denials are found before any write', async (context) => {
    const { expect } = context;
    const denial = async ({ object, oldObject }) =>
      (object?.data.a === 'bad' && 'a must not be bad') ||
      (!object && oldObject.metadata.name === 'a' && 'a must stay');
    const { app } = await withOutsideWebhook(context, denial);
    await app.deploy([configMap('a')]);
    expect((await app.live(configMap('a'))).data.stamp).toBe('seen');
    expect((await app.plan([configMap('a')], '--recheck')).hasChanges).toBe(false);
    expect(await app.refused([service('s'), configMap('a', { a: 'bad' })], '--recreate-immutable')).toContain(
      'a must not be bad',
    );
    expect(await app.refused([service('s')])).toContain('a must stay');
  });

  test('that is down makes the change unknown, and holds back every write until it is up', async (context) => {
    const { expect } = context;
    const { app, hook } = await withOutsideWebhook(context);
    await app.deploy([configMap('a')]);
    hook.down();
    await app.deploy([configMap('a')]);
    const next = [service('s'), configMap('a', { a: '2' })];
    expect((await app.plan(next)).changes).toContainEqual(
      expect.objectContaining({ action: 'apply', reason: expect.stringContaining('failed calling webhook') }),
    );
    expect(await app.refused(next, '--timeout', '1s')).toContain('while a webhook is down');

    const { output, done } = startDavit(['deploy', 'app', app.chart(next), '-n', app.namespace]);
    await eventually(() => output.stderr.includes('webhook is down'));
    hook.up();
    expect(await done).toMatchObject({ code: 0 });
    expect((await app.live(configMap('a'))).data.a).toBe('2');
  });

  test('that misses another object of the release is asked again once that exists', async (context) => {
    const denial = async ({ object, namespace }) => {
      const name = object?.data.needs;
      return (
        name &&
        !(await cluster.get({ apiVersion: 'v1', kind: 'Service', namespace, name })) &&
        `service "${name}" not found`
      );
    };
    const { app } = await withOutsideWebhook(context, denial);
    await app.deploy([configMap('a', { needs: 'backend' }), service('backend')]);
    context
      .expect(await app.refused([configMap('a', { needs: 'other' }), service('backend')]))
      .toContain('"other" not found');
  });
});

describe.concurrent("the release's own webhook", () => {
  test('comes before what it matches, and goes first, even when it is down', async (context) => {
    const app = await release(context);
    const hook = await webhook(context, app.namespace);
    await app.deploy([configMap('a'), hook.configuration()]);
    context.expect((await app.live(configMap('a'))).data.stamp).toBe('seen');
    hook.down();
    await app.uninstall();
    context.expect(await app.live(configMap('a'))).toBeUndefined();
  });

  test('may yet mend pods that are invalid until it is up', async (context) => {
    const app = await release(context);
    const hook = await webhook(context, app.namespace);
    hook.down();
    const rules = [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['pods'] }];
    const injector = hook.configuration({ rules, matchConditions: [], failurePolicy: 'Ignore' });
    // A template may have such an image, but a pod may not.
    const chart = app.chart([deployment('web', { image: ' auto' }), injector]);
    const { output, done } = startDavit(['deploy', 'app', chart, '-n', app.namespace]);
    await eventually(() => output.stderr.includes('refuses its pods'));
    hook.up();
    context.expect(await done).toMatchObject({ code: 0 });
  });

  test.for(['mends', 'drops'])('that is down does not block the deploy that %s it', async (way, context) => {
    const app = await release(context);
    const hook = await webhook(context, app.namespace);
    await app.deploy([configMap('a'), hook.configuration()]);
    await hook.isActive();
    hook.down();
    const next = [
      configMap('a', { a: '2' }),
      ...(way === 'mends' ? [hook.configuration({ failurePolicy: 'Ignore' })] : []),
    ];
    context.expect(actionsOf(await app.plan(next))).toContain('apply ConfigMap a');
    await app.deploy(next, '--timeout', '30s');
    context.expect((await app.live(configMap('a'))).data.a).toBe('2');
  });
});
