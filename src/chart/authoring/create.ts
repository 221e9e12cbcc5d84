import { basename, resolve } from 'node:path';
import { DavitError } from '../../base/errors.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';
import { writeNewFolder } from './new-folder.ts';
import { COMMON_FILES } from './starter/common.ts';
import { ETA_TEMPLATES } from './starter/eta.ts';
import { GO_TEMPLATES } from './starter/go.ts';

export interface CreateOptions {
  /** Write Eta templates instead of Go's. */
  eta?: boolean;
}

/** The name ends up in the names and labels of objects. */
const NAME = /^[a-z0-9](?:[a-z0-9-]{0,51}[a-z0-9])?$/;

/** Writes a small web application's chart into a new or empty folder, whose name it takes. */
export function createChart(folder: string, { eta }: CreateOptions = {}): void {
  const name = basename(resolve(folder));
  if (!NAME.test(name)) {
    throw new DavitError('usage', `${JSON.stringify(name)} cannot be the name of a chart`, {
      hint: 'use up to 53 lower-case letters, digits and inner dashes, such as my-app',
    });
  }
  // A name such as 123 or yes needs quotes.
  const scalar = writeJsonAsYaml(name).trimEnd();
  const files = Object.entries({ ...COMMON_FILES, ...(eta ? ETA_TEMPLATES : GO_TEMPLATES) }).map(([file, text]) => ({
    name: file,
    data: Buffer.from(text.replaceAll('<NAME>', file === 'Chart.yaml' ? scalar : name)),
  }));
  writeNewFolder(folder, files);
}
