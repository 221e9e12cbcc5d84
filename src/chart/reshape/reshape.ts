import { decodeText } from '../../base/text.ts';
import { mapObjects } from '../../resource/documents.ts';
import type { SourceDocument } from '../../resource/resource.ts';
import { splitManifests } from '../../yaml/split.ts';
import { lazyDocument } from '../manifest.ts';
import { sortDocuments } from '../output/hooks.ts';
import type { RenderedChart } from '../types.ts';
import { Patcher } from './patch.ts';
import type { LoadedPatch } from './patch-file.ts';
import { mayBeVersioned, Versioner } from './versioned.ts';

export interface Reshaping {
  namespace: string;
  patches: readonly LoadedPatch[];
  /** That of the release's versioned Secrets, if it has any. */
  salt?: string;
}

/** The documents in the files of `crds/`, each parsed on first use. */
export function crdDocuments(files: RenderedChart['crds']): SourceDocument[] {
  return files.flatMap(({ source, data }) =>
    splitManifests(decodeText(data, source)).map(({ text }) => lazyDocument(source, text)),
  );
}

function withPatches(rendered: RenderedChart, { patches, namespace }: Reshaping): RenderedChart {
  const patcher = new Patcher(patches, namespace);
  const patch = <T extends SourceDocument>(documents: readonly T[]): T[] =>
    mapObjects(documents, (object) => patcher.apply(object));
  const mayTargetCrds = patches.some(
    ({ target }) => (target.kind ?? 'CustomResourceDefinition') === 'CustomResourceDefinition',
  );
  const crds = rendered.crds.map((file) => {
    const before = mayTargetCrds ? crdDocuments([file]) : [];
    const after = patch(before);
    const isSame = after.every((document, index) => document === before[index]);
    return isSame
      ? file
      : { source: file.source, data: Buffer.from(`${after.map(({ text }) => text).join('\n---\n')}\n`) };
  });
  const documents = patch([...rendered.manifests, ...rendered.hooks]);
  patcher.checkAllUsed();
  // A patch may make or unmake a hook, or change its events.
  const warnings = [...rendered.warnings];
  const sorted = sortDocuments(
    documents.map(({ source, text, object }) => ({ source, text, object })),
    (message) => warnings.push(message),
  );
  return { ...rendered, ...sorted, crds, warnings };
}

/** Names the versioned objects by their content, and rewrites the references to them. */
export function withVersions<Rendered extends Pick<RenderedChart, 'manifests' | 'hooks'>>(
  rendered: Rendered,
  { namespace, salt }: Omit<Reshaping, 'patches'>,
): Rendered {
  const documents = [...rendered.manifests, ...rendered.hooks];
  if (!documents.some(mayBeVersioned)) return rendered;
  const versioner = new Versioner(documents, namespace, salt);
  const rename = <T extends SourceDocument>(list: readonly T[]): T[] =>
    mapObjects(list, (object) => versioner.apply(object));
  return { ...rendered, manifests: rename(rendered.manifests), hooks: rename(rendered.hooks) };
}

/** What comes between rendering and use: patches, and then the names of versioned objects. */
export function reshape(rendered: RenderedChart, reshaping: Reshaping): RenderedChart {
  return withVersions(reshaping.patches.length > 0 ? withPatches(rendered, reshaping) : rendered, reshaping);
}
