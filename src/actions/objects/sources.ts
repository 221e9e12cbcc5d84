import { DavitError, isDavitError } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { readUserText } from '../../base/text.ts';
import { valueFromJson } from '../../base/value-json.ts';
import { type FileDocument, readManifestFile } from '../../chart/manifest-file.ts';
import { TemplateSet } from '../../template/template-set.ts';

/** A file of manifests or, with `data`, a template. Without `text`, `name` is its path. */
export interface Source {
  name: string;
  text?: string;
  data?: JsonObject;
}

async function readTemplate(name: string, text: string, data: JsonObject): Promise<FileDocument[]> {
  const go = new TemplateSet();
  const engine = name.endsWith('.eta') ? (await (await import('../../template/eta/index.ts')).loadEta())(go) : go;
  const scope = (): ReturnType<typeof valueFromJson> => valueFromJson(data, 'int64');
  engine.add(name, text);
  const output = engine.execute(name, scope());
  const placed = (line: number): number | undefined => engine.trace(name, scope()).originOf(line)?.at.line;
  try {
    // The line in the template takes a slower run to find, so that waits until an error asks for it.
    return readManifestFile(name, output).map(({ line, ...document }) => ({
      ...document,
      get line(): number {
        return placed(line) ?? line;
      },
    }));
  } catch (error) {
    if (!isDavitError(error) || !error.at?.line) throw error;
    const { code, message, hint, details } = error;
    throw new DavitError(code, message, { at: { file: name, line: placed(error.at.line) }, hint, details });
  }
}

export async function readSource({ name, text = readUserText(name), data }: Source): Promise<FileDocument[]> {
  return data ? readTemplate(name, text, data) : readManifestFile(name, text);
}
