import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { groupBy } from '../../base/collections.ts';
import { DavitError, messageOf } from '../../base/errors.ts';
import { stringToBytes } from '../../base/go-string.ts';
import { joinManifests } from '../manifest.ts';
import { crdTexts, type Printable } from './print.ts';

/** Writes each document to the file that its source names under `folder`. Gives that path for each document. */
export function writeDocuments({ crds, manifests, hooks }: Printable, folder: string): string[] {
  const documents = [...crdTexts(crds), ...manifests, ...hooks];
  // A post-renderer can name any source.
  const escaping = documents.find(({ source }) => source.split(/[/\\]/).includes('..'));
  if (escaping) throw new DavitError('manifest', `the source ${escaping.source} leads out of ${folder}`);

  for (const [source, group] of groupBy(documents, (document) => document.source)) {
    const path = join(folder, source);
    try {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, stringToBytes(joinManifests(group)));
    } catch (cause) {
      throw new DavitError('file', `cannot write ${path}: ${messageOf(cause)}`, { hint: 'check --output-dir', cause });
    }
  }
  return documents.map(({ source }) => `${folder}/${source}`);
}
