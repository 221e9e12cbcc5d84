import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { version } from '../../package.json';
import { COMMAND_GROUPS } from '../../src/cli/command-table.ts';
import { loadProgram } from '../../src/cli/program.ts';
import { scratch, scratchChart } from '../support/files.ts';
import { davit, run, startDavit } from '../support/run.ts';

test.for(Object.values(COMMAND_GROUPS).flatMap((entries) => entries.map(({ name }) => name)))(
  '%s and its subcommands have an example in their help',
  async (name) => {
    const check = (command) => {
      let help = '';
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      expect(help).toMatch(new RegExp(`\nExamples?:\n[^]*davit ${name}`));
      command.commands.forEach(check);
    };
    check((await loadProgram([name])).command);
  },
);

describe.concurrent('a wrong command line', () => {
  test.for([
    [
      ['install', 'web', './my chart', '--set', "a=it's $HOME"],
      `hint: davit deploy web './my chart' --set 'a=it'\\''s $HOME'\n`,
    ],
    [['-n', 'shop', 'upgrade', '--install', 'web', '.'], 'hint: davit deploy -n shop web .\n'],
    [['upgrade', '--password', 'pw', '--kube-token=t'], 'hint: davit deploy --password ... --kube-token=...\n'],
    [['template', '\x1b[2J'], "hint: davit render $'\\u001b[2J'\n"],
    [['diff', 'upgrade', 'web', '.'], 'hint: davit plan web .\n'],
    [['plugin', 'list'], 'davit has no plugins'],
    [['search', 'hub', 'nginx'], 'davit search repo searches'],
    [
      ['-n', 'shop', 'lisst'],
      "error: unknown command 'lisst'\n  hint: did you mean list? Otherwise see davit --help\n",
    ],
    [['get', 'values'], "error: missing required argument 'name'\n  hint: see davit get values --help\n"],
    [['list', '--secret=pw'], "error: unknown option '--secret'\n"],
    [['list', '-o', '\x1b[2J\nx'], "argument '\\u001b[2J\\nx' is invalid"],
    [[], 'Usage: davit'],
  ])('%j', async ([args, message], { expect }) => {
    expect(await davit(args)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(message) });
  });
});

test('a suggested command gives a shell the same words', async () => {
  const words = ['a b', "'", '$(x)`y`', '*', '~', '', 'a\nb\\\x07', '!x', '=ls'];
  const [, line] = /hint: davit deploy (.*)/.exec((await davit(['install', ...words])).stderr);
  expect((await run('bash', ['-c', `printf '%s\\0' ${line}`])).stdout.split('\0').slice(0, -1)).toEqual(words);
});

test('version and help are commands too', async () => {
  expect(await davit(['version', '--short'])).toMatchObject({ code: 0, stdout: `${version}\n` });
  expect(await davit(['help', 'get', 'values'])).toMatchObject({ code: 0, stdout: expect.stringContaining('--all') });
});

test('global flags may come first, even for a command that has no use for them', async () => {
  const chart = scratchChart({ 'templates/a.yaml': 'kind: {{ .Release.Namespace }}' });
  for (const flags of [['-n', 'shop'], ['-nshop', '--debug'], ['-n=shop'], ['--kube-token', 'x', '--namespace=shop']])
    expect((await davit([...flags, 'render', chart])).stdout).toContain('kind: shop');
});

describe('the process', () => {
  const withPreload = (code) => {
    const preload = join(scratch({ 'preload.cjs': code }), 'preload.cjs');
    return davit(['--version'], { env: { NODE_OPTIONS: `--require ${preload}` } });
  };

  test.for(['throw new Error("stray")', 'Promise.reject(new Error("stray"))'])('reports a stray %s', async (fault) => {
    const { code, stderr } = await withPreload(`setTimeout(() => { ${fault} }); setInterval(() => {}, 1000)`);
    expect(code).toBe(1);
    expect(stderr).toMatch(/^error: stray\n {2}hint: .*\n$/);
  });

  test('prints its result though nobody reads its warnings', async () => {
    const chart = scratchChart({ 'templates/a.yaml': 'kind: Kept', 'values.yaml': 'known: 1' });
    const { child, done } = startDavit(['render', chart, '--set', 'unknown=1']);
    child.stderr.destroy();
    expect((await davit(['render', chart, '--set', 'unknown=1'])).stderr).toContain('warning');
    expect(await done).toMatchObject({ code: 0, stdout: expect.stringContaining('kind: Kept') });
  });

  test('ends though a timer is left', async () => {
    expect(await withPreload('setInterval(() => {}, 1000)')).toMatchObject({ code: 0, stdout: `${version}\n` });
  });
});
