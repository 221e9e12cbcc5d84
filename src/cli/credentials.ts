import { Writable } from 'node:stream';
import { DavitError } from '../index.ts';

export interface CredentialFlags {
  username?: string;
  password?: string;
  passwordStdin?: boolean;
}

/** Asks on the terminal. `otherwise` says how to give the answer where there is none. */
export async function ask(question: string, how: { hidden: boolean; otherwise: string }): Promise<string> {
  if (!process.stdin.isTTY) {
    throw new DavitError('usage', `there is no terminal to ask for the ${question.toLowerCase()}`, {
      hint: how.otherwise,
    });
  }
  const { createInterface } = await import('node:readline/promises');
  const output = how.hidden ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const terminal = createInterface({ input: process.stdin, output, terminal: true });
  if (how.hidden) process.stderr.write(`${question}: `);
  try {
    return await new Promise((resolve, reject) => {
      const giveUp = (): void => reject(new DavitError('aborted', 'no answer was given'));
      terminal.once('close', () => setImmediate(giveUp));
      terminal.question(`${question}: `).then(resolve, giveUp);
    });
  } finally {
    terminal.close();
    if (how.hidden) process.stderr.write('\n');
  }
}

/** The password from its flag or standard input; or, for a user name without one, from the terminal. */
export async function passwordFrom({
  username,
  password,
  passwordStdin,
}: CredentialFlags): Promise<string | undefined> {
  if (passwordStdin) {
    if (password) throw new DavitError('usage', 'give --password or --password-stdin, not both');
    const { text } = await import('node:stream/consumers');
    return (await text(process.stdin)).replace(/\r?\n$/, '');
  }
  if (password !== undefined || !username) return password;
  return ask('Password', { hidden: true, otherwise: 'pipe it in, with --password-stdin' });
}
