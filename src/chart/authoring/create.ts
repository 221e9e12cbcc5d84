import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { DavitError } from '../../base/errors.ts';
import { startersPath } from '../../base/helm-home.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';
import { loadChart } from '../load.ts';
import type { ChartFile } from '../types.ts';
import { withFields } from './metadata.ts';
import { writeNewFolder } from './new-folder.ts';
import { COMMON_FILES } from './starter/common.ts';
import { ETA_TEMPLATES } from './starter/eta.ts';
import { GO_TEMPLATES } from './starter/go.ts';

export interface CreateOptions {
  /** Write Eta templates instead of Go's. */
  eta?: boolean;
  /** A chart to copy: its name in Helm's `starters` folder, or its path. */
  starter?: string;
}

/** The name ends up in the names and labels of objects. */
const NAME = /^[a-z0-9](?:[a-z0-9-]{0,51}[a-z0-9])?$/;

/** Writes a small web application's chart, or a starter, into a new or empty folder, whose name it takes. */
export async function createChart(folder: string, { eta, starter }: CreateOptions = {}): Promise<void> {
  if (eta && starter) throw new DavitError('usage', 'give --eta or --starter, not both');
  const name = basename(resolve(folder));
  if (!NAME.test(name)) {
    throw new DavitError('usage', `${JSON.stringify(name)} cannot be the name of a chart`, {
      hint: 'use up to 53 lower-case letters, digits and inner dashes, such as my-app',
    });
  }
  writeNewFolder(folder, starter ? await starterFiles(name, starter) : builtInFiles(name, eta));
}

function builtInFiles(name: string, eta: boolean | undefined): ChartFile[] {
  // A name such as 123 or yes needs quotes.
  const scalar = writeJsonAsYaml(name).trimEnd();
  return Object.entries({ ...COMMON_FILES, ...(eta ? ETA_TEMPLATES : GO_TEMPLATES) }).map(([file, text]) => ({
    name: file,
    data: Buffer.from(text.replaceAll('<NAME>', file === 'Chart.yaml' ? scalar : name)),
  }));
}

async function starterFiles(name: string, starter: string): Promise<ChartFile[]> {
  const path = [resolve(startersPath(), starter), starter].find(existsSync);
  if (!path) {
    throw new DavitError('chart', `there is no starter ${starter}`, {
      hint: `give the path of a chart, or the name of one in ${startersPath()}`,
    });
  }
  return (await loadChart(path)).raw.map((file) => {
    // Latin-1 keeps every other byte as it is.
    const data = Buffer.from(file.data.toString('latin1').replaceAll('<CHARTNAME>', name), 'latin1');
    return file.name === 'Chart.yaml' ? withFields({ ...file, data }, { name, version: '0.1.0' }) : { ...file, data };
  });
}
