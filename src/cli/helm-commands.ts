import { DavitError } from '../index.ts';
import { plain } from './terminal.ts';

/** Helm's and its plugins' commands that have another name here. */
const RENAMED: Readonly<Record<string, string>> = {
  install: 'deploy',
  upgrade: 'deploy',
  template: 'render',
  verify: 'show chart --verify',
  secrets: 'secret',
  'diff upgrade': 'plan',
  'diff revision': 'diff',
  'diff rollback': 'rollback --dry-run',
};

const ABSENT: Readonly<Record<string, string>> = {
  env: "davit reads Helm's HELM_* variables and configuration files, and has no settings of its own to print",
  plugin: 'davit has no plugins: for helm-diff use davit plan, and for helm-secrets use davit secret',
  'search hub': 'search on artifacthub.io; davit search repo searches the repositories that you added',
};

const CREDENTIAL_FLAG = /^(--password|--kube-token)(=|$)/;

/** For a POSIX shell. Control characters are written as escapes, which bash and zsh read back. */
function quote(word: string): string {
  if (/^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word)) return word;
  if (plain(word) === word && !word.includes('\n')) return `'${word.replaceAll("'", "'\\''")}'`;
  return `$'${plain(word.replace(/['\\]/g, '\\$&')).replaceAll('\n', '\\n')}'`;
}

/** Credentials are not repeated into a log. */
function carryOver(args: readonly string[]): string[] {
  return args.map((word, index) => {
    if (CREDENTIAL_FLAG.exec(args[index - 1] ?? '')?.[2] === '') return '...';
    const [, flag, equals] = CREDENTIAL_FLAG.exec(word) ?? [];
    return equals ? `${flag}=...` : quote(word);
  });
}

/** For a command of Helm's that davit lacks, throws an error that says what to use. */
export function refuseHelmCommand(words: readonly string[], globalFlags: readonly string[]): void {
  const [first = '', second, third = ''] = words;
  const absent = [first, `${first} ${second}`].find((name) => Object.hasOwn(ABSENT, name));
  if (absent) throw new DavitError('usage', `there is no davit ${absent}`, { hint: ABSENT[absent] });
  // A release may be named upgrade, and then a revision follows.
  const name = first === 'diff' && !/^(\d*|-.*)$/.test(third) ? `diff ${second}` : first;
  if (!Object.hasOwn(RENAMED, name)) return;
  const args = words
    .slice(name.split(' ').length)
    .filter((word) => !(name.endsWith('upgrade') && /^(-i|--install)$/.test(word)));
  throw new DavitError('usage', `there is no davit ${name}; use davit ${RENAMED[name]}`, {
    hint: ['davit', RENAMED[name], ...carryOver([...globalFlags, ...args])].join(' '),
  });
}
