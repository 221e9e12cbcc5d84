import { setTimeout } from 'node:timers/promises';
import { describe, test } from 'vitest';
import { refOf } from '../../../src/base/object.ts';
import { connect } from '../../../src/kube/connect.ts';
import { isPodReady } from '../../../src/readiness/pods.ts';
import { createTracker } from '../../../src/readiness/tracker.ts';
import { cluster, eventually } from '../../support/cluster.ts';
import { claim, configMap, customKind, deployment } from '../../support/objects.ts';
import { workload } from '../readiness/scene.ts';
import { proxied, scene } from './scene.ts';

const admissionRule = (kind, name, fields) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind,
  metadata: { name },
  ...fields,
});
const onlyIn = (namespace) => ({ matchLabels: { 'kubernetes.io/metadata.name': namespace } });

/** Keeps the controller from updating that Deployment's status. */
async function freezeStatus({ onTestFinished }, app, live) {
  const { namespace } = app;
  const resourceRules = [
    { apiGroups: ['apps'], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['deployments/status'] },
  ];
  const policy = {
    matchConstraints: { resourceRules, namespaceSelector: onlyIn(namespace) },
    validations: [{ expression: 'false' }],
  };
  for (const rule of [
    admissionRule('ValidatingAdmissionPolicy', namespace, { spec: policy }),
    admissionRule('ValidatingAdmissionPolicyBinding', namespace, {
      spec: { policyName: namespace, validationActions: ['Deny'] },
    }),
  ]) {
    await cluster.create(rule);
    onTestFinished(() => app.remove(rule));
  }
  const tryUpdate = () => cluster.patch(refOf(live), 'merge', {}, { subresource: 'status', dryRun: true });
  await eventually(() =>
    tryUpdate().then(
      () => false,
      (error) => error.message.includes('denied'),
    ),
  );
}

describe.concurrent('when a part of the cluster lags', () => {
  test('the next release finds a new kind that discovery is slow to list', async (context) => {
    const kind = customKind();
    const definitions = await scene(context);
    const app = await scene(context);
    context.onTestFinished(() => app.remove(kind.crd()));
    const { flags, inject } = await proxied(context);
    inject('late-discovery', ({ path }) => path === '/apis', 4);
    await definitions.deploy([kind.crd()], '--no-wait', ...flags);
    const widget = JSON.stringify(kind.widget('w'));
    const ifServed = `{{ if .Capabilities.APIVersions.Has "${kind.apiVersion}" }}${widget}{{ end }}`;
    await app.deploy([ifServed, configMap('a')], '--no-wait', ...flags);
    context.expect(await app.live(kind.widget('w'))).toMatchObject(kind.widget('w'));
  });

  test('an uninstall outlasts calls to the webhook that it has deleted', async (context) => {
    const app = await scene(context);
    const webhook = {
      name: 'check.example.com',
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      clientConfig: { url: 'https://127.0.0.1/' },
      namespaceSelector: onlyIn(app.namespace),
    };
    await app.deploy([
      configMap('a'),
      admissionRule('ValidatingWebhookConfiguration', app.namespace, { webhooks: [webhook] }),
    ]);
    const isDeletion = ({ write, path }) => write && path.endsWith('/configmaps/a');
    // Each call hangs for longer than davit is to go on trying.
    const { flags, inject } = await proxied(context, {
      onRequest: (request) => (isDeletion(request) ? setTimeout(2200) : undefined),
    });
    inject('webhook-down', isDeletion);
    await app.uninstall('--timeout', '2s', ...flags);
    context.expect(await app.live(configMap('a'))).toBeUndefined();
  });

  test('a timeout names the finalizer that no watch has shown yet', async (context) => {
    const app = await scene(context);
    await app.deploy([configMap('a', {}, { finalizers: ['example.com/hold'] })]);
    context.onTestFinished(() => app.edit(configMap('a'), { metadata: { finalizers: null } }));
    let isDeleted = false;
    const onRequest = ({ write, path }) => {
      isDeleted ||= write && path.endsWith('/configmaps/a');
      return isDeleted && path.endsWith('/configmaps') ? 'stall' : undefined;
    };
    const { flags } = await proxied(context, { onRequest });
    context
      .expect((await app.run('uninstall', 'app', '--timeout', '1s', ...flags)).stderr)
      .toContain('example.com/hold');
  });

  test("a deploy that recreates a claim does not trust a status that counts the old claim's pods", async (context) => {
    const app = await scene(context);
    const data = claim('data');
    const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
    const web = deployment('web', { image: 'sandbox/slow-start:2', pod: { volumes } });
    await app.deploy([data, web]);
    await freezeStatus(context, app, await app.live(web));
    const shared = { ...data, spec: { ...data.spec, accessModes: ['ReadWriteMany'] } };
    await app.deploy([shared, web], '--recreate-immutable', '--allow-data-loss');
    context.expect((await app.list('v1', 'Pod')).map(isPodReady)).toEqual([true]);
  });

  test("the last template's refusal does not fail a workload whose pod no watch has shown yet", async (context) => {
    const app = await scene(context);
    const gated = workload('StatefulSet', 'web', 'app:1', {}, { schedulingGates: [{ name: 'example.com/hold' }] });
    const applied = await app.place(gated);
    const [pod] = await eventually(async () => {
      const pods = await app.list('v1', 'Pod');
      return pods.length > 0 && pods;
    });
    // Its event becomes the refusal that came in the same second.
    const created = await eventually(async () =>
      (await app.list('v1', 'Event')).find(({ reason }) => reason === 'SuccessfulCreate'),
    );
    const refusal = {
      reason: 'FailedCreate',
      message: 'Pod "web-0" is invalid: old',
      lastTimestamp: pod.metadata.creationTimestamp,
    };
    await cluster.patch(refOf(created), 'merge', refusal);

    const isListOf = ({ path, query }, labelled) => path.endsWith('/pods') && query.has('labelSelector') === labelled;
    const proxy = await proxied(context, { onRequest: (request) => (isListOf(request, false) ? 'stall' : undefined) });
    const client = await connect({ kubeconfig: proxy.kubeconfig });
    const tracker = createTracker(client, () => {}, { events: 0, tick: 50 });
    context.onTestFinished(() => [tracker.close(), client.close()]);
    const outcome = tracker
      .ready(applied, { policy: {}, signal: new AbortController().signal })
      .catch((error) => error);
    await eventually(() => proxy.requests.some((request) => isListOf(request, true)));
    await cluster.patch(refOf(pod), 'merge', { spec: { schedulingGates: null } });
    context.expect(await outcome).toMatchObject({ status: { readyReplicas: 1 } });
  });
});
