import { amended, DavitError, isDavitError } from '../../base/errors.ts';
import { isJsonObject, type JsonObject } from '../../base/json.ts';
import { readUserText } from '../../base/text.ts';
import { valueFromJson } from '../../base/value-json.ts';
import { type FileDocument, readManifestFile } from '../../chart/manifest-file.ts';
import { TemplateSet } from '../../template/template-set.ts';
import { withoutUndefined } from './operate.ts';

/** A file of manifests or, with `data`, a template. Without `text`, `name` is its path. */
export interface Source {
  name: string;
  text?: string;
  data?: JsonObject;
}

async function readTemplate(name: string, text: string, data: JsonObject): Promise<FileDocument[]> {
  const go = new TemplateSet();
  const engine = name.endsWith('.eta') ? (await (await import('../../template/eta/index.ts')).loadEta())(go) : go;
  const scope = (): ReturnType<typeof valueFromJson> => valueFromJson(withoutUndefined(data), 'int64');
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
    throw amended(error, { at: { file: name, line: placed(error.at.line) } });
  }
}

/** The message quotes nothing, since a manifest in the place of a name may be a Secret. */
function checkSource({ name, text = '', data = {} }: Source): void {
  if (typeof name === 'string' && !/^\{|\n/.test(name) && typeof text === 'string' && isJsonObject(data)) return;
  throw new DavitError('usage', 'a source of manifests has the wrong arguments', {
    hint: 'call withYaml(name, text) or withTemplate(name, data, text); without text, name is the file to read',
  });
}

export async function readSource(source: Source): Promise<FileDocument[]> {
  checkSource(source);
  const { name, text = readUserText(name), data } = source;
  return data ? readTemplate(name, text, data) : readManifestFile(name, text);
}
