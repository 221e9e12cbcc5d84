import { type Command, Option } from 'commander';

/** Helm's global flags, which may stand before the command. */
const CLUSTER_FLAGS = [
  '-n, --namespace <name>',
  ...[
    'kubeconfig',
    'kube-context',
    'kube-apiserver',
    'kube-token',
    'kube-ca-file',
    'kube-tls-server-name',
    'kube-as-user',
    'kube-as-group',
    'qps',
    'burst-limit',
  ].map((name) => `--${name} <value>`),
  '--concurrency <count>',
  '--kube-insecure-skip-tls-verify',
];
/** Each stands for the variable of the same name. */
const FILE_FLAGS = ['registry-config', 'repository-config', 'repository-cache'];
const COLOR_FLAGS = ['color', 'colour'];
const GLOBAL_FLAGS = [
  ...CLUSTER_FLAGS,
  '--debug',
  ...[...FILE_FLAGS, ...COLOR_FLAGS, 'content-cache'].map((name) => `--${name} <value>`),
];

/** For those that no command's help lists. */
export const GLOBAL_HELP = `
Every command also takes:
  --color <when>              never, auto or always
  --repository-config <file>  Helm's list of repositories
  --repository-cache <dir>    Helm's folder of repository indexes
  --registry-config <file>    Helm's registry logins`;

/** How many words the global flag that begins with this one takes; 0 if it is none. */
function widthOf(word: string): number {
  if (!word.startsWith('-')) return 0;
  const [name] = word.startsWith('-n') ? ['-n'] : word.split('=');
  const flag = GLOBAL_FLAGS.find((text) => text.split(/,? /).includes(name ?? ''));
  if (!flag) return 0;
  return flag.endsWith('>') && word === name ? 2 : 1;
}

/** Parts the global flags at the start from the rest. */
export function takeGlobalFlags(args: readonly string[]): [flags: string[], rest: string[]] {
  let end = 0;
  while (widthOf(args[end] ?? '') > 0) end += widthOf(args[end] ?? '');
  // Helm reads -n=shop as -n shop.
  return [args.slice(0, end).map((word) => word.replace(/^-n=/, '--namespace=')), args.slice(end)];
}

/** As in Helm, a command that has no use for a cluster's flags still takes them, so that one wrapper serves for all. */
export function acceptGlobalFlags(command: Command): void {
  for (const option of GLOBAL_FLAGS.map((flags) => new Option(flags))) {
    const isTaken = command.options.some(
      ({ long, short }) => long === option.long || (short && short === option.short),
    );
    if (!isTaken) command.addOption(option.hideHelp());
  }
  for (const name of FILE_FLAGS) {
    command.on(`option:${name}`, (path: string) => {
      process.env[`HELM_${name.replace('-', '_').toUpperCase()}`] = path;
    });
  }
  for (const name of COLOR_FLAGS) {
    command.on(`option:${name}`, (when: string) => {
      if (when !== 'auto') process.env.FORCE_COLOR = when === 'always' ? '1' : '0';
    });
  }
}
