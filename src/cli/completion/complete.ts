import type { Argument, Command, Option } from 'commander';
import { addClusterFlags } from '../flags/cluster.ts';
import { loadProgram } from '../program.ts';
import { plain } from '../terminal.ts';
import { type Candidate, contexts, namespaces, releases, revisions, type Source, type Typed } from './live.ts';

const FLAG_SOURCES: Readonly<Record<string, Source>> = {
  namespace: namespaces,
  kubeContext: contexts,
  revision: revisions,
};

/** Undefined stands for file names, which the shell knows best. */
type Candidates = Candidate[] | undefined;

function optionNamed({ options }: Command, word: string | undefined): Option | undefined {
  return options.find(({ long, short }) => word !== undefined && (word === long || word === short));
}

/** A half-typed line need not be valid, so this only sorts its words. `pending` is a flag that awaits its value. */
function readTyped(command: Command, words: readonly string[]): Typed & { pending?: Option } {
  const flags: Record<string, string | string[] | boolean> = {};
  const operands: string[] = [];
  let pending: Option | undefined;
  for (const word of words.flatMap(
    (text) => /^(--[^=]+)=(.*)$/.exec(text)?.slice(1) ?? /^(-n)=?(.+)$/.exec(text)?.slice(1) ?? text,
  )) {
    const option = pending ? undefined : optionNamed(command, word);
    if (pending) flags[pending.attributeName()] = pending.long === '--kube-as-group' ? [word] : word;
    else if (option && !option.required) flags[option.attributeName()] = true;
    else if (!word.startsWith('-')) operands.push(word);
    pending = option?.required ? option : undefined;
  }
  return { flags, operands, pending };
}

function choicesOf({ argChoices }: Option | Argument): Candidates {
  return argChoices?.map((word) => ({ word }));
}

async function valuesOf(option: Option, typed: Typed): Promise<Candidates> {
  return choicesOf(option) ?? FLAG_SOURCES[option.attributeName()]?.(typed);
}

async function operandsOf(command: Command, typed: Typed): Promise<Candidates> {
  const help = command.createHelp();
  if (command.commands.length > 0)
    return help.visibleCommands(command).map((child) => ({ word: child.name(), description: child.description() }));
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[typed.operands.length] ?? (last?.variadic ? last : undefined);
  if (!argument) return [];
  if (argument.name().endsWith('revision')) return revisions(typed);
  const namesRelease = /^names?$/.test(argument.name()) && optionNamed(command, '--kube-apiserver');
  return namesRelease ? releases(typed) : choicesOf(argument);
}

async function candidatesFor(before: readonly string[], current: string): Promise<Candidates> {
  const { command, commandArgs } = await loadProgram(before);
  // They may also stand before the command.
  if (command.commands.length > 0) addClusterFlags(command);
  const typed = readTyped(command, commandArgs);
  if (typed.pending) return valuesOf(typed.pending, typed);
  if (!current.startsWith('-')) return operandsOf(command, typed);

  const [flag, value] = current.split('=');
  const option = value === undefined ? undefined : optionNamed(command, flag);
  if (option)
    return (await valuesOf(option, typed))?.map((candidate) => ({ ...candidate, word: `${flag}=${candidate.word}` }));
  return command
    .createHelp()
    .visibleOptions(command)
    .flatMap(({ long, description }) => (long ? [{ word: long, description }] : []));
}

/** The answer to a completion script, for the words after `davit`. On any error it offers nothing. */
export async function complete(words: readonly string[]): Promise<string[]> {
  const current = words.at(-1) ?? '';
  const candidates = await candidatesFor(words.slice(0, -1), current).catch((): Candidates => []);
  if (!candidates) return ['files'];
  const field = (text: string): string => plain(text.replace(/\s/g, ' '));
  const lines = candidates
    .filter(({ word }) => word.startsWith(current))
    .map(({ word, description }) => (description ? `${field(word)}\t${field(description)}` : field(word)));
  return ['words', ...lines];
}
