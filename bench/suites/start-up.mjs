import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compare } from '../measure.mjs';
import { printTable } from '../report.mjs';
import { davitCommand } from '../tools.mjs';

/** These take milliseconds, so it takes more runs to see past the noise. */
const RUNS_PER_REPEAT = 15;

export async function startUpSuite({ repeats, env }) {
  const empty = join(env.HOME, 'empty.cjs');
  writeFileSync(empty, '');
  const contenders = [
    { name: 'an empty Node script', command: [process.execPath, empty] },
    ...['--version', '--help', 'deploy --help'].map((args) => ({
      name: `davit ${args}`,
      command: [...davitCommand, ...args.split(' ')],
    })),
  ];
  const results = await compare(contenders, repeats * RUNS_PER_REPEAT, ({ command }) => command, env);
  const base = results[contenders[0].name].ms;
  printTable(
    'Start-up',
    ['command', 'ms', 'over an empty script'],
    Object.entries(results).map(([name, { ms }]) => [name, ms.toFixed(1), (ms - base).toFixed(1)]),
  );
}
