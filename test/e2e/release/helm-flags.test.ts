import { describe, test } from 'vitest';
import { davit, helm } from '../../support/cluster.ts';
import { scratch } from '../../support/files.ts';
import { helm3, helm4 } from '../../support/tools.ts';
import { scene, version } from './scene.ts';

const REFUSED = ['--force', '--force-replace', '--recreate-pods', '--enable-dns', '--generate-name', '--name-template'];

describe.concurrent("Helm's flags", () => {
  test.skipIf(!helm3 || !helm4).for([
    ['deploy', 'install upgrade'],
    ['rollback', 'rollback'],
    ['uninstall', 'uninstall'],
  ])('are all known to %s', async ([command, verbs], { expect }) => {
    const helps = await Promise.all(
      [helm3, helm4].flatMap((tool) => verbs.split(' ').map((verb) => helm(tool, [verb, '--help']))),
    );
    const listed = helps.flatMap(({ stdout }) => [...stdout.matchAll(/^ +(?:(-\w), )?(--[a-z-]+)( \w+(?= ))?/gm)]);
    const values = { '--output': 'table', '--cascade': 'orphan' };
    const args = listed
      .filter(([, , long]) => !REFUSED.includes(long) && long !== '--help')
      .flatMap(([, short, long, type]) =>
        [short, long].filter(Boolean).flatMap((flag) => [flag, ...(type ? [values[long] ?? '1'] : [])]),
      );
    expect(args.length).toBeGreaterThan(30);
    // Only the first unknown flag is reported.
    expect((await davit([command, ...args, '--zzz'])).stderr).toContain("unknown option '--zzz'");
  });

  test.for(REFUSED)('that davit lacks say what to do instead: %s', async (flag, { expect }) => {
    const { code, stderr } = await davit(['deploy', 'app', '.', flag, 'x']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(`Helm's ${flag} is not supported\n  hint: `)]);
  });

  test('that ask for what davit always does are accepted', async (context) => {
    const app = await scene(context);
    const flags =
      '--install --wait --wait-for-jobs --force-conflicts --server-side true --debug --color never -o table -l a=b';
    context.expect((await app.deploy(version('1'), ...flags.split(' '))).stdout).toContain('installed');
    context.expect((await app.holder(1)).metadata.labels.a).toBe('b');
  });

  test('that name its files are obeyed', async ({ expect, onTestFinished }) => {
    const folder = scratch({ 'repositories.yaml': 'repositories: [' }, onTestFinished);
    const { stderr } = await davit(['deploy', 'app', 'repo/app', '--repository-config', `${folder}/repositories.yaml`]);
    expect(stderr).toContain(folder);
  });
});
