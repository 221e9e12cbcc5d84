import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { medians } from '../measure.mjs';
import { printTable } from '../report.mjs';

const CALLER = join(import.meta.dirname, 'library-calls.mjs');

async function timeCalls(bed, link, file) {
  const namespace = await bed.freshNamespace();
  await bed.run([process.execPath, '--expose-gc', CALLER, namespace, file], link);
  await bed.settle(namespace);
  return JSON.parse(readFileSync(file, 'utf8'));
}

export async function librarySuite({ testBed, links, repeats, env }) {
  const bed = await testBed();
  const columns = [];
  for (const link of links) {
    const samples = [];
    for (let run = 0; run < repeats; run++) samples.push(await timeCalls(bed, link, join(env.HOME, 'library.json')));
    columns.push(medians(samples));
  }
  const rows = Object.keys(columns[0]).map((name) => [name, ...columns.map((column) => column[name].toFixed(1))]);
  const header = ['in ms, unless stated', ...links.map(({ name }) => name)];
  printTable('The library, in one process and on one connection, with a chart of 10 objects', header, rows);
}
