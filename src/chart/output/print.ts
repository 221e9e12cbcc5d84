import { DavitError } from '../../base/errors.ts';
import { bytesToString, joinToBytes, stringToBytes } from '../../base/go-string.ts';
import { isSpace } from '../../template/functions/characters.ts';
import { trimWhere } from '../../template/functions/strings.ts';
import { splitManifests } from '../../yaml/split.ts';
import { compileGlob } from '../files/glob.ts';
import { joinManifests, piecesOf } from '../manifest.ts';
import type { RenderedChart } from '../types.ts';

export type Printable = Pick<RenderedChart, 'crds' | 'manifests' | 'hooks'>;

/** What `helm template` prints. Files from `crds/` can be many megabytes, so they stay bytes where they can. */
export function printDocuments({ crds, manifests, hooks }: Printable): Buffer {
  // Helm trims the end of all that comes before the hooks, which may be a CRD.
  const [files, last] =
    manifests.length > 0 ? [crds, manifests.slice(-1)] : [crds.slice(0, -1), crdTexts(crds.slice(-1))];
  return joinToBytes([
    ...files.flatMap(({ source, data }) => piecesOf(source, data)),
    ...manifests.slice(0, -1).flatMap(({ source, text }) => piecesOf(source, text)),
    `${trimWhere(joinManifests(last), isSpace)}\n${joinManifests(hooks)}`,
  ]);
}

export function crdTexts(crds: Printable['crds']): { source: string; text: string }[] {
  return crds.map(({ source, data }) => ({ source, text: bytesToString(data) }));
}

/** The documents of printed output whose source, without the chart's name, matches each pattern in turn. */
export function showOnly(printed: Buffer, patterns: readonly string[]): Buffer {
  const documents = splitManifests(bytesToString(printed)).map(({ text }) => ({
    text,
    path: /# Source: [^/]+\/(.+)/.exec(text)?.[1],
  }));
  const shown = patterns.flatMap((pattern) => {
    const matches = compileGlob(pattern, 'path');
    const found = documents.filter(({ path }) => path !== undefined && matches?.(path));
    if (found.length > 0) return found;
    throw new DavitError('usage', `no output comes from a template named ${pattern}`, {
      hint: 'give its path in the chart, such as templates/service.yaml, and check that the values turn it on',
    });
  });
  return stringToBytes(shown.map(({ text }) => `---\n${text}\n`).join(''));
}
