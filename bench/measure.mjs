import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';

const MEMORY_SAMPLE_MS = 5;

/** Linux's high-water mark of the process's resident memory; 0 elsewhere, or once it has ended. */
function peakMegabytes(pid) {
  try {
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

/** Runs a whole process, and gives its wall time and peak memory. One that fails is an error, never a figure. */
export async function measure([program, ...args], env) {
  const started = performance.now();
  const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let megabytes = 0;
  const sampler = setInterval(() => {
    megabytes = Math.max(megabytes, peakMegabytes(child.pid));
  }, MEMORY_SAMPLE_MS);
  const stderr = child.stderr.toArray();
  const [code] = await once(child, 'exit').finally(() => clearInterval(sampler));
  const ms = performance.now() - started;
  if (code !== 0) throw new Error(`${[program, ...args].join(' ')} failed:\n${Buffer.concat(await stderr)}`);
  return { ms, megabytes };
}

/** Calls `run` for each contender in every round, each round starting with the next one. Gives the results by name. */
export async function takeTurns(contenders, repeats, run) {
  const results = Object.fromEntries(contenders.map(({ name }) => [name, []]));
  for (let round = 0; round < repeats; round++) {
    for (const turn of contenders.keys()) {
      const contender = contenders[(round + turn) % contenders.length];
      results[contender.name].push(await run(contender));
    }
  }
  return results;
}

export function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The median of each field of the samples. */
export function medians(samples) {
  return Object.fromEntries(Object.keys(samples[0]).map((field) => [field, median(samples.map((one) => one[field]))]));
}

/** Takes turns at one command each, and gives each contender's medians by name. */
export async function compare(contenders, repeats, commandOf, env) {
  const results = await takeTurns(contenders, repeats, (contender) => measure(commandOf(contender), env));
  return Object.fromEntries(Object.entries(results).map(([name, samples]) => [name, medians(samples)]));
}

export function geometricMean(numbers) {
  return Math.exp(numbers.reduce((sum, number) => sum + Math.log(number), 0) / numbers.length);
}
