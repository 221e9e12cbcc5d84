import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { DavitError, isDavitError, messageOf } from '../../base/errors.ts';
import { readUserText } from '../../base/text.ts';
import type { ChartBudget } from '../limits.ts';
import type { ChartFile } from '../types.ts';
import { chartFile } from './chart-file.ts';
import { type IgnoreTest, parseIgnoreRules } from './ignore.ts';

export interface ChartFolder {
  files: ChartFile[];
  warnings: string[];
}

interface Walk extends ChartFolder {
  root: string;
  isIgnored: IgnoreTest;
  budget: ChartBudget;
}

/** The files of a chart's folder in Helm's order, following symbolic links and leaving out what .helmignore names. */
export function readChartFolder(root: string, budget: ChartBudget): ChartFolder {
  const ignoreFile = join(root, '.helmignore');
  const isIgnored = parseIgnoreRules(existsSync(ignoreFile) ? readUserText(ignoreFile) : '', ignoreFile);
  if (isIgnored('Chart.yaml', false)) {
    throw new DavitError('chart', 'the rules leave out Chart.yaml', {
      at: { file: ignoreFile },
      hint: 'unlike in git, a rule that starts with ! leaves out every file that it does not match',
    });
  }
  const walk: Walk = { root, isIgnored, budget, files: [], warnings: [] };
  try {
    visitFolder(walk, '', [realpathSync(root)]);
  } catch (cause) {
    if (isDavitError(cause)) throw cause;
    throw new DavitError('file', `cannot read the chart: ${messageOf(cause)}`, {
      hint: 'repair that file or link, or name it in .helmignore',
      cause,
    });
  }
  return { files: walk.files, warnings: walk.warnings };
}

/** `trail` holds the real path of each folder from the chart's down to this one. */
function visitFolder(walk: Walk, prefix: string, trail: readonly string[]): void {
  const folder = trail.at(-1) ?? '';
  for (const entry of readdirSync(folder).sort()) {
    const name = prefix + entry;
    let path = folder + sep + entry;
    let stats = lstatSync(path);
    const isLink = stats.isSymbolicLink();
    if (isLink) stats = statSync(path, { throwIfNoEntry: false }) ?? stats;
    if (walk.isIgnored(name, stats.isDirectory())) continue;

    const shown = walk.root + sep + name;
    walk.budget.spendFile(shown);
    if (isLink) {
      path = realpathSync(path);
      if (!path.startsWith(trail[0] + sep)) walk.warnings.push(`${shown} links to ${path}, outside the chart`);
    }
    if (!stats.isDirectory()) {
      walk.files.push(chartFile(name, readRegularFile(path, stats, shown, walk.budget)));
    } else if (trail.includes(path)) {
      throw unreadable('the link leads back to a folder that holds it', shown);
    } else {
      visitFolder(walk, `${name}/`, [...trail, path]);
    }
  }
}

function readRegularFile(path: string, stats: Stats, shown: string, budget: ChartBudget): Buffer {
  if (!stats.isFile()) throw unreadable('a chart cannot hold a device, socket or pipe', shown);
  budget.spendBytes(stats.size, shown);
  return readFileSync(path);
}

function unreadable(message: string, file: string): DavitError {
  return new DavitError('chart', message, { at: { file }, hint: 'remove it, or name it in .helmignore' });
}
