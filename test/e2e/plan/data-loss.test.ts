import { describe, test } from 'vitest';
import { uniqueName } from '../../support/cluster.ts';
import {
  annotated,
  claim,
  configMap,
  customKind,
  hook,
  kept,
  namespaceObject,
  statefulSet,
  withPolicy,
} from '../../support/objects.ts';
import { actionsOf, release } from '../../support/release.ts';

describe.concurrent('data', () => {
  test('an object that another release has taken is neither pruned nor uninstalled', async (context) => {
    const { expect } = context;
    const a = await release(context, { name: 'a' });
    const b = await release(context, { name: 'b', namespace: a.namespace });
    await a.deploy([configMap('x'), configMap('y'), configMap('z')]);
    await b.deploy([configMap('x'), configMap('y')], '--take-ownership');
    expect(await a.refused([configMap('x')])).toContain('belongs to release b');
    await a.deploy([configMap('z'), configMap('y')], '--skip', 'ConfigMap/y');
    expect((await a.uninstall()).stdout).toMatch(/ConfigMap .*\/y: it now belongs to release b/);
    expect([await a.live(configMap('x')), await a.live(configMap('y'))]).not.toContain(undefined);
  });

  test('a CRD that moves to crds/ stays, and dropping one with objects needs consent', async (context) => {
    const { expect } = context;
    const [moved, dropped] = [customKind(), customKind()];
    const app = await release(context);
    await app.deploy([moved.crd(), dropped.crd()]);
    await Promise.all([app.place(moved.widget('w')), app.place(dropped.widget('w'))]);

    const next = { 'crds/moved.yaml': moved.crd() };
    expect((await app.plan(next)).changes).toContainEqual(
      expect.objectContaining({ name: dropped.crdName, dataLoss: expect.stringContaining('Widget') }),
    );
    expect(await app.refused(next)).toContain('--allow-data-loss');
    await app.deploy(next, '--allow-data-loss', '--skip-crds');
    expect(await app.live(dropped.crd())).toBeUndefined();
    await app.deploy(next);
    expect((await app.uninstall()).stdout).toContain(moved.crdName);
    expect(await app.live(moved.widget('w'))).toBeDefined();
    await app.remove(moved.crd());
  });

  test('a claim is not deleted or recreated without consent, by deploy, hook or rollback', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy([claim('data')]);
    expect((await app.tryPlan([claim('data2')])).stdout).toMatch(/data loss.*delete PersistentVolumeClaim/);
    expect(await app.refused([claim('data2')])).toContain('--allow-data-loss');
    const readOnly = { ...claim('data'), spec: { ...claim('data').spec, accessModes: ['ReadOnlyMany'] } };
    expect(await app.refused([readOnly], '--recreate-immutable')).toMatch(/recreate PersistentVolumeClaim/);
    expect(await app.refused([hook(claim('data'), 'pre-upgrade', { deletePolicy: 'before-hook-creation' })])).toMatch(
      /recreate PersistentVolumeClaim/,
    );
    expect(await app.refused([withPolicy(claim('data'), { 'delete-policy': 'succeeded' })])).toContain(
      '--allow-data-loss',
    );

    await app.deploy([claim('data'), claim('more')]);
    expect(await app.run('rollback', 'app')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--allow-data-loss'),
    });
    await app.deploy([claim('data2')], '--allow-data-loss');
    expect(await app.live(claim('data'))).toBeUndefined();
  });

  test('a StatefulSet that takes its claims with it needs consent, and uninstall lists claims that stay', async (context) => {
    const app = await release(context);
    const database = (name, whenDeleted) =>
      statefulSet(name, {
        spec: { volumeClaimTemplates: [claim('data')], persistentVolumeClaimRetentionPolicy: { whenDeleted } },
      });
    await app.deploy([database('a', 'Delete'), database('b', 'Retain')]);
    context.expect(await app.refused([database('b', 'Retain')])).toContain('its claims are deleted with it');
    const { stdout } = await app.uninstall();
    context.expect(stdout).toMatch(/PersistentVolumeClaim .*data-b-0/);
    context.expect(stdout).not.toContain('data-a-0');
  });

  test('a second chart may add to a CRD, but drops no field or version without consent', async (context) => {
    const { expect } = context;
    const { crd, widget } = customKind();
    const first = await release(context, { name: 'first' });
    const second = await release(context, { name: 'second', namespace: first.namespace });
    await first.deploy([crd(['size'], ['v1', 'v2']), widget('w')]);
    expect(await second.refused({ 'crds/c.yaml': crd(['colour'], ['v1', 'v2']) })).toContain('field spec.size of v1');
    expect(await second.refused({ 'crds/c.yaml': crd(['size'], ['v1']) })).toMatch(/version v2.*--skip-crds/);
    await second.deploy({ 'crds/c.yaml': crd(['size', 'colour'], ['v1', 'v2']) });
    expect((await first.live(widget('w'))).spec).toEqual({ size: 's' });
    expect((await first.live(crd())).metadata.annotations['meta.helm.sh/release-name']).toBe('first');
    await first.uninstall();
    expect(await first.live(crd())).toBeUndefined();
  });

  test("uninstall leaves a CRD or Namespace that holds what is kept or someone else's", async (context) => {
    const { expect } = context;
    const { crd, widget, crdName } = customKind();
    const [withKept, withTheirs, withOwn] = [uniqueName(), uniqueName(), uniqueName()];
    const app = await release(context);
    const others = [
      namespaceObject(withKept),
      namespaceObject(withOwn),
      kept(configMap('k', {}, { namespace: withKept })),
      configMap('own', {}, { namespace: withOwn }),
    ];
    await app.deploy([crd(), widget('own'), namespaceObject(withTheirs), ...others]);
    await Promise.all([app.place(widget('theirs')), app.place(configMap('theirs', {}, { namespace: withTheirs }))]);
    expect(await app.refused([crd(), widget('own'), ...others])).toMatch(
      new RegExp(`delete Namespace ${withTheirs}: it still holds ConfigMap`),
    );

    const { stdout } = await app.uninstall('--no-wait');
    for (const name of [crdName, withKept, withTheirs]) expect(stdout).toContain(`${name}: it still holds`);
    expect(stdout).not.toContain(withOwn);
    expect(await app.live(widget('own'))).toBeUndefined();
    expect(await app.live(widget('theirs'))).toBeDefined();
    await Promise.all([crd(), namespaceObject(withKept), namespaceObject(withTheirs)].map(app.remove));
  });

  test('what is kept stays: by the chart, in a List, by the live copy, or by any Helm policy at uninstall', async (context) => {
    const { expect } = context;
    const app = await release(context);
    const rest = [
      { apiVersion: 'v1', kind: 'List', items: [kept(configMap('listed')), configMap('plain')] },
      annotated(configMap('odd'), { 'helm.sh/resource-policy': 'delete' }),
    ];
    await app.deploy([
      ...rest,
      configMap('live'),
      withPolicy(configMap('policy'), { 'resource-policy': 'skip-delete' }),
      hook(configMap('hook'), 'pre-install'),
    ]);
    await app.edit(configMap('live'), { metadata: { annotations: { 'helm.sh/resource-policy': 'keep' } } });
    const chart = [...rest, hook(configMap('hook'), 'pre-install')];
    const plan = await app.plan(chart);
    expect([actionsOf(plan), plan.kept.map(({ name }) => name).sort()]).toEqual([[], ['live', 'policy']]);
    await app.deploy(chart);

    const { stdout } = await app.uninstall();
    for (const name of ['listed', 'odd', 'hook']) expect(stdout).toContain(`${app.namespace}/${name}:`);
    for (const name of ['listed', 'odd', 'hook', 'live', 'policy'])
      expect(await app.live(configMap(name))).toBeDefined();
    expect(await app.live(configMap('plain'))).toBeUndefined();
  });

  test('dropping the owner of a claim needs consent', async (context) => {
    const app = await release(context);
    await app.deploy([configMap('owner')]);
    const { uid } = (await app.live(configMap('owner'))).metadata;
    await app.place(
      claim('data', '1Gi', { ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid }] }),
    );
    context.expect(await app.refused([configMap('other')])).toMatch(/deletes with it PersistentVolumeClaim .*data/);
  });

  test('scaling down needs consent if claims go with the pods', async (context) => {
    const app = await release(context);
    const spec = {
      volumeClaimTemplates: [claim('data')],
      persistentVolumeClaimRetentionPolicy: { whenScaled: 'Delete' },
    };
    await app.deploy([statefulSet('db', { spec: { ...spec, replicas: 2 } })], '--no-wait');
    context
      .expect(await app.refused([statefulSet('db', { spec: { ...spec, replicas: 1 } })]))
      .toContain('--allow-data-loss');
  });

  test('a dropped CRD or Namespace stays for the objects that the release puts into it', async (context) => {
    const { crd, widget } = customKind();
    const namespace = uniqueName();
    const app = await release(context);
    await app.deploy([crd(), namespaceObject(namespace)]);
    const plan = await app.plan([widget('w'), configMap('a', {}, { namespace })]);
    context.expect([actionsOf(plan), plan.kept.length]).toEqual([['create ConfigMap a', 'create Widget w'], 2]);
    await app.uninstall('--no-wait');
  });

  test('a kept object is not recreated, and is found again by a rollback', async (context) => {
    const app = await release(context);
    const frozen = (data) => ({ ...kept(configMap('a', data)), immutable: true });
    await app.deploy([frozen({ a: '1' })]);
    context
      .expect(await app.refused([frozen({ a: '2' })], '--recreate-immutable'))
      .toContain('keeps it from being recreated');
    const before = await app.live(frozen({}));
    await app.deploy([configMap('b')]);
    await app.succeed('rollback', 'app');
    context.expect((await app.live(frozen({}))).metadata.uid).toBe(before.metadata.uid);
  });

  test('a hook does not replace a hand-made object, and a former hook is adopted', async (context) => {
    const app = await release(context);
    await app.place(configMap('cfg', { a: 'mine' }));
    context.expect(await app.refused([hook(configMap('cfg'), 'pre-install')])).toContain('belongs to no release');
    await app.deploy([hook(configMap('own'), 'pre-install')]);
    await app.deploy([configMap('own')]);
    context
      .expect(Object.keys((await app.live(configMap('own'))).metadata.annotations))
      .toEqual(['meta.helm.sh/release-name', 'meta.helm.sh/release-namespace']);
  });
});
