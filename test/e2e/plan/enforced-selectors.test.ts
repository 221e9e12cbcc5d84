import { describe, test } from 'vitest';
import { uniqueName } from '../../support/cluster.ts';
import { actionsOf, release } from '../../support/release.ts';

const notIn = (key, value) => ({ key, operator: 'NotIn', values: [value] });
const exclusions = [notIn('control-plane', 'true'), notIn('kubernetes.azure.com/managedby', 'aks')];
const own = notIn('team', 'a');

/** A release with a webhook that has no rules, and so is never called. */
async function scene(context) {
  const app = await release(context);
  const name = uniqueName('webhook');
  const webhook = { name: 'check.example.com', admissionReviewVersions: ['v1'], sideEffects: 'None' };
  const configuration = (matchExpressions, rest = {}) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name },
    webhooks: [
      { ...webhook, clientConfig: { url: 'https://127.0.0.1/' }, namespaceSelector: { matchExpressions }, ...rest },
    ],
  });
  context.onTestFinished(() => app.remove(configuration([])));
  return {
    ...app,
    configuration,
    update: [`update ValidatingWebhookConfiguration ${name}`],
    select: (expressions, fieldManager) =>
      app.edit(configuration([]), { webhooks: configuration(expressions).webhooks }, { fieldManager }),
    webhook: async () => (await app.live(configuration([]))).webhooks[0],
  };
}

describe.concurrent("what AKS adds to a webhook's namespaceSelector", () => {
  test.for([[[]], [[own]], [[exclusions[0], own]], [[{ key: 'team', operator: 'Exists', values: [] }]]])(
    'is no change from %j',
    async ([expressions], context) => {
      const app = await scene(context);
      const enforced = [...new Set([...expressions, ...exclusions])];
      await app.deploy([app.configuration(expressions)]);
      await app.select(enforced, 'admissionsenforcer');
      context.expect((await app.plan([app.configuration(expressions)])).hasChanges).toBe(false);

      const { namespaceSelector } = await app.webhook();
      const slower = [app.configuration(expressions, { timeoutSeconds: 20 })];
      await app.deploy(slower);
      context.expect(await app.webhook()).toMatchObject({ timeoutSeconds: 20, namespaceSelector });
      context.expect((await app.plan(slower, '--recheck')).hasChanges).toBe(false);
    },
  );

  const optedOut = (marks) => (app) => {
    const object = app.configuration([own]);
    return { ...object, metadata: { ...object.metadata, [marks]: { 'admissions.enforcer/disabled': 'true' } } };
  };
  test.for([
    ['changes the selector', (app) => app.configuration([notIn('team', 'b')]), [notIn('team', 'b')]],
    ['drops the selector', (app) => app.configuration([], { namespaceSelector: undefined }), undefined],
    ['opts out by annotation', optedOut('annotations'), [own]],
    ['opts out by label', optedOut('labels'), [own]],
  ])('goes when the chart %s', async ([, next, expected], context) => {
    const app = await scene(context);
    await app.deploy([app.configuration([own])]);
    await app.select([own, ...exclusions], 'admissionsenforcer');
    await app.deploy([next(app)]);
    context.expect((await app.webhook()).namespaceSelector.matchExpressions).toEqual(expected);
  });

  test('stays if the chart has no selector', async (context) => {
    const app = await scene(context);
    const chart = [app.configuration([], { namespaceSelector: undefined })];
    await app.deploy(chart);
    await app.select(exclusions, 'admissionsenforcer');
    context.expect((await app.plan(chart)).hasChanges).toBe(false);
  });

  test.for([
    ['the same from someone else', exclusions, 'kubectl-edit'],
    ['another expression beside it', [notIn('team', 'b'), ...exclusions], 'admissionsenforcer'],
  ])('does not hide %s', async ([, added, manager], context) => {
    const app = await scene(context);
    await app.deploy([app.configuration([own])]);
    await app.select([own, ...added], manager);
    context.expect(actionsOf(await app.plan([app.configuration([own])]))).toEqual(app.update);
  });
});
