import type { Command } from 'commander';

/** Helm's words for on and off, in the switches that have more than `true` and `false`. */
const WORDS: Readonly<Record<string, Readonly<Record<string, boolean>>>> = {
  '--dry-run': { client: true, server: true, none: false },
  '--wait': { watcher: true, legacy: true, hookOnly: false },
  '--server-side': { auto: true },
};

function meaningOf(name: string, value: string): boolean | undefined {
  if (/^(1|t|true)$/i.test(value)) return true;
  if (/^(0|f|false)$/i.test(value)) return false;
  const words = WORDS[name] ?? {};
  return Object.hasOwn(words, value) ? words[value] : undefined;
}

function switchesOf(command: Command): string[] {
  const own = command.options
    .filter((option) => !option.required && !option.optional)
    .flatMap((option) => option.long ?? []);
  return [...own, ...command.commands.flatMap(switchesOf)];
}

/** Helm's switches may have a value, as in `--wait=false` or `--dry-run=server`. This rewrites them without one. */
export function withoutSwitchValues(args: readonly string[], command: Command): string[] {
  const switches = new Set(switchesOf(command));
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.flatMap((argument, index) => {
    // In Helm, this one is no switch, so its value may be a word of its own.
    if (index < end && args[index - 1] === '--server-side' && meaningOf('--server-side', argument) !== undefined)
      return [];
    const [, name = '', value = ''] = /^(--[\w-]+)=(.*)$/.exec(argument) ?? [];
    // A command that tells one value from the rest declares it whole, as in `--dry-run=server`.
    const isOn = index < end && switches.has(name) && !switches.has(argument) ? meaningOf(name, value) : undefined;
    if (isOn === undefined) return [argument];
    const opposite = `--no-${name.slice(2)}`;
    return isOn ? [name] : switches.has(opposite) ? [opposite] : [];
  });
}
