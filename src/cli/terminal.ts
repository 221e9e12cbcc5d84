import type { ChalkInstance } from 'chalk';

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to be made harmless
const CONTROL_CHARACTERS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Makes text from users, charts or the cluster unable to steer the terminal. */
export function plain(text: string): string {
  return text.replace(CONTROL_CHARACTERS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function colorsFor(stream: NodeJS.WriteStream): ChalkInstance {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const wanted = FORCE_COLOR ? !['0', 'false'].includes(FORCE_COLOR) : stream.isTTY && TERM !== 'dumb';
  const { Chalk } = require('chalk') as typeof import('chalk');
  return new Chalk({ level: wanted && !NO_COLOR ? 1 : 0 });
}

/** A line of the result. The caller passes foreign text through `plain`. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** A line of progress. */
export function inform(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function warn(text: string): void {
  process.stderr.write(`${colorsFor(process.stderr).yellow('warning:')} ${plain(text)}\n`);
}
