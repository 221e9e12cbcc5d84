import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { davitBin, run } from './run.ts';
import { fish, zsh } from './tools.ts';

/** bash and zsh complete only on a terminal, which zsh's zpty module provides for both. */
export const SHELLS = [
  { shell: 'bash', isInstalled: Boolean(zsh) },
  { shell: 'zsh', isInstalled: Boolean(zsh) },
  { shell: 'fish', isInstalled: Boolean(fish) },
];

const SET_UP = {
  bash: ['bash --norc -i', 'source <(davit completion bash)'],
  zsh: ['zsh -f -i', 'bindkey -e; autoload -U compinit; compinit -u -D; source <(davit completion zsh)'],
};

/** Types each line and a tab, and then has the shell append the line to a file instead of running it. */
const TYPIST = String.raw`
zmodload zsh/zpty
zpty shell $1
zpty -w shell "$2; PS1=READ''Y"
zpty -r shell screen '*READY*'
for line in $@[3,-1]; do
  zpty -w shell "$line"$'\t\C-a'"echo >>completed "$'\C-e'"; echo DON''E"
  zpty -r shell screen '*DONE*READY*'
done
zpty -d shell`;

/** What each line becomes when a tab follows it in the real shell, with davit's script loaded. */
export async function completeIn(shell, lines, { folder, env }) {
  writeFileSync(join(folder, 'davit'), `#!/bin/sh\nexec "${process.execPath}" "${davitBin}" "$@"\n`, { mode: 0o755 });
  const options = { cwd: folder, env: { ...env, HOME: folder, TERM: 'dumb', PATH: `${folder}:${process.env.PATH}` } };
  if (shell !== 'fish') {
    await run('zsh', ['-fc', TYPIST, 'typist', ...SET_UP[shell], ...lines], options);
    return readFileSync(join(folder, 'completed'), 'utf8').trimEnd().split('\n');
  }
  const script =
    'davit completion fish | source; for line in $argv; echo (complete -C $line | string split -f1 \\t); end';
  const offers = (await run('fish', ['--no-config', '-c', script, ...lines], options)).stdout.split('\n');
  return lines.map((line, index) => (offers[index] ? line.replace(/\S*$/, offers[index]) : line));
}
