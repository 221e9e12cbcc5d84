import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { davit } from '../../support/cluster.ts';
import { scratch } from '../../support/files.ts';
import { claim, configMap, deployment, hook } from '../../support/objects.ts';
import { release } from '../../support/release.ts';

async function saved(context, app, contents, ...flags) {
  const file = join(scratch({}, context.onTestFinished), 'plan');
  const result = await app.succeed('plan', 'app', app.chart(contents), '--out', file, '-o', 'json', ...flags);
  return { file, result, run: (...more) => davit(['deploy', '--plan', file, ...more]) };
}

describe.concurrent('a saved plan', () => {
  test('applies what was reviewed, generated values included, and only once', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy([configMap('old'), deployment('web')]);
    const { file, result, run } = await saved(context, app, [
      configMap('a', { a: '{{ randAlpha 9 }}' }),
      deployment('web', { image: 'app:2' }),
      hook(configMap('h'), 'pre-upgrade'),
    ]);
    expect([statSync(file).mode & 0o777, result.stderr]).toEqual([0o600, expect.stringContaining('secrets')]);
    expect((await run('--set', 'a=1')).stderr).toContain('cannot take --set');

    expect(await run()).toMatchObject({ code: 0 });
    expect((await app.live(configMap('a'))).data).toEqual(JSON.parse(result.stdout).changes[0].after.data);
    expect([await app.live(configMap('old')), (await app.live(configMap('h'))).kind]).toEqual([undefined, 'ConfigMap']);
    expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('now at revision 2') });
  });

  test.for([
    ['an object that it changes', 'changed'],
    ['an object that it leaves', 'same'],
    ['an object that it deletes', 'dropped'],
  ])('is refused after an edit of %s', async ([, name], context) => {
    const app = await release(context);
    await app.deploy([configMap('changed'), configMap('same'), configMap('dropped')]);
    const { run } = await saved(context, app, [configMap('changed', { a: '2' }), configMap('same')]);
    await app.edit(configMap(name), { data: { a: 'edited' } });
    const { result, writes } = await app.writesDuring(run);
    context
      .expect([result.code, result.stderr, writes])
      .toEqual([1, context.expect.stringContaining(`/${name}\n`), []]);
  });

  test('needs consent to data loss, and is refused if its file was damaged', async (context) => {
    const { expect } = context;
    const app = await release(context);
    await app.deploy([claim('data')]);
    const { file, run } = await saved(context, app, [configMap('a')]);
    expect((await run()).stderr).toContain('--allow-data-loss');
    const text = readFileSync(file, 'utf8');
    for (const [damaged, message] of [
      [text.slice(0, 200), 'cut short'],
      [text.replace('ConfigMap', 'Secret'), 'changed after it was saved'],
    ]) {
      writeFileSync(file, damaged);
      expect((await run('--allow-data-loss')).stderr).toContain(message);
    }
    writeFileSync(file, `\uFEFF${text.replace('\n', '\r\n')}`);
    expect((await run('--allow-data-loss')).code).toBe(0);
  });
});

test.concurrent.for([
  ['n\n', 1],
  ['', 1],
  ['yes\n', 0],
])('--confirm shows the plan, and the answer %j exits with %d', async ([input, code], context) => {
  const app = await release(context);
  const result = await davit(['deploy', 'app', app.chart([configMap('a')]), '-n', app.namespace, '--confirm'], {
    input,
  });
  context
    .expect(result)
    .toMatchObject({ code, stderr: context.expect.stringMatching(/\+ create ConfigMap[\s\S]*Go ahead/) });
  context.expect(await app.records()).toHaveLength(1 - code);
});
