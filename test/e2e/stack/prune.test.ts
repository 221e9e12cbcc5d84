import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { limitedUser } from '../../support/users.ts';
import { object, objects, scene } from './scene.ts';

const named = (...names) => names.map((name) => ({ name }));

describe.concurrent('a release that leaves a davit.yaml', () => {
  test('is reported, and removed only on request', async (context) => {
    const { write, run, outcomes, installed, namespace: name } = await scene(context);
    const away = await scene(context);
    write([...named('kept', 'unselected'), { name: 'gone', namespace: away.namespace }], { name });
    await outcomes('deploy');
    write(named('kept', 'unselected'), { name });

    expect(await run('plan --exit-code')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/\/gone is installed, but no longer in the file/),
    });
    expect((await run('deploy')).stdout).toContain('--prune uninstalls it');
    expect(await away.installed()).toEqual(['gone']);
    expect((await run('plan --prune --exit-code -l name=kept --out prune.plan')).code).toBe(2);
    expect((await outcomes('deploy --plan prune.plan')).by).toEqual({ kept: 'unchanged', gone: 'changed' });
    expect([await installed(), await away.installed()]).toEqual([['kept', 'unselected'], []]);
  });

  test('is not one of another environment or file, nor one that has moved there', async (context) => {
    const { write, outcomes, installed, namespace: name } = await scene(context);
    const head = { name, environments: { staging: {} } };
    write(named('of-staging'), head);
    await outcomes('deploy -e staging');
    write(named('moved', 'moved-to-nameless', 'gone'), head);
    await outcomes('deploy');
    write(named('moved'), { name: `${name}-other` });
    expect((await outcomes('deploy')).stderr).not.toContain('error');
    write(named('moved-to-nameless'));
    await outcomes('deploy');

    write([], head);
    expect((await outcomes('deploy --prune')).by).toEqual({ gone: 'changed' });
    expect(await installed()).toEqual(['moved', 'moved-to-nameless', 'of-staging']);
  });

  test('stays, with its values, if -e is forgotten or another environment removes it', async (context) => {
    const { write, run, writes, cwd, namespace: name } = await scene(context);
    const environments = { live: { values: [{ nose: 'live' }] }, staging: { installed: false } };
    write(named('web'), { name, environments });
    const { stderr } = await run('deploy -e live --confirm', { input: 'y\n' });
    expect(stderr.match(/warning:.*nose/g)).toHaveLength(1);

    const before = await writes();
    const commands = ['deploy', 'deploy -e staging', 'uninstall --file davit.yaml'];
    for (const refused of await Promise.all(commands.map((args) => run(args))))
      expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('in environment live') });
    expect(await writes()).toHaveLength(before.length);
    expect((await run('plan -e default --exit-code')).code).toBe(2);

    await run(`import -n ${name} --file copy/davit.yaml`);
    expect(readFileSync(join(cwd, 'copy/davit.yaml'), 'utf8')).not.toContain('davit.dev');
  });

  test.for([
    ['HELM_NAMESPACE', undefined],
    ['REVIEW', { $env: 'REVIEW' }],
  ])('is not one of the same file in another %s', async ([variable, namespace], context) => {
    const [mine, theirs] = await Promise.all([scene(context), scene(context)]);
    const head = { name: mine.namespace, defaults: { namespace } };
    const within = (place) => ({ env: { [variable]: place.namespace } });
    mine.write(named('kept', 'gone'), head);
    await Promise.all([mine, theirs].map((place) => mine.outcomes('deploy', within(place))));
    mine.write(named('kept'), head);
    await mine.outcomes('deploy --prune', within(mine));
    expect([await mine.installed(), await theirs.installed()]).toEqual([['kept'], ['gone', 'kept']]);
  });

  test('is found with rights in one namespace only', async (context) => {
    const { write, outcomes, installed, namespace } = await scene(context);
    const { username } = await limitedUser(namespace, [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]);
    write(named('kept', 'gone'), { name: namespace });
    await outcomes('deploy');
    write(named('kept'), { name: namespace });
    expect((await outcomes(`deploy --prune --kube-as-user ${username}`)).stderr).toContain(
      "only the file's namespaces",
    );
    expect(await installed()).toEqual(['kept']);
  });

  test('with installed: false goes after what needed it, and leaves what another adopts', async (context) => {
    const { write, outcomes, installed, get } = await scene(context);
    const shared = objects(object('ConfigMap', 'shared'));
    write([
      { name: 'db', ...shared },
      { name: 'api', needs: ['db'] },
    ]);
    await outcomes('deploy');
    const { uid } = (await get('ConfigMap', 'shared')).metadata;
    write([
      { name: 'db', installed: false },
      { name: 'api', needs: ['db'], installed: false },
      { name: 'heir', takeOwnership: true, ...shared },
    ]);
    const { events } = await outcomes('deploy');
    expect(events.filter(({ type }) => type === 'planned').map(({ release }) => release.name)).toEqual([
      'heir',
      'api',
      'db',
    ]);
    expect(await installed()).toEqual(['heir']);
    expect((await get('ConfigMap', 'shared')).metadata.uid).toBe(uid);
    expect((await outcomes('deploy')).by).toEqual({ db: 'unchanged', api: 'unchanged', heir: 'unchanged' });
  });
});
