import { ignoredKeyword, type SchemaDraft, schemaMapKeyword } from '@cfworker/json-schema';
import { digString, isJsonObject, type Json, type JsonObject } from '../../base/json.ts';
import { patternAdapter } from './schema-patterns.ts';

/** The validator has no draft 6, and reads it as draft 7. */
export function draftOf(schema: Json): SchemaDraft {
  const declared = digString(schema, '$schema') ?? '';
  if (declared.includes('draft-04')) return '4';
  if (/draft-0[67]/.test(declared)) return '7';
  return declared.includes('2019-09') ? '2019-09' : '2020-12';
}

/** Changes a schema, which was parsed from `text`, so that the validator reads it as Helm's does. */
export function adaptSchema(schema: Json, text: string, instance: Json): void {
  const foreign = foreignKeywords(schema);
  if (!['pattern', 'format', ...foreign].some((keyword) => text.includes(`"${keyword}`))) return;
  const adaptPatterns = patternAdapter(instance);
  // Helm's validator enforces `format` only up to draft 7.
  const ignoresFormats = !['4', '7'].includes(draftOf(schema));
  visit(schema, (rules) => {
    for (const keyword of foreign) delete rules[keyword];
    if (ignoresFormats && typeof rules.format === 'string') delete rules.format;
    adaptPatterns(rules);
  });
}

/** Keywords of other drafts that the validator would obey. */
function foreignKeywords(schema: Json): string[] {
  if (draftOf(schema) === '4') return ['$id'];
  return digString(schema, '$schema')?.includes('draft-06') ? ['id', 'if'] : ['id'];
}

/** Every subschema, also under unknown keywords, where a reference may lead. Data, as in `enum`, is left alone. */
function visit(schema: Json | undefined, change: (rules: JsonObject) => void): void {
  if (Array.isArray(schema)) for (const item of schema) visit(item, change);
  if (!isJsonObject(schema)) return;
  for (const [keyword, value] of Object.entries(schema)) {
    if (Object.hasOwn(ignoredKeyword, keyword)) continue;
    const members = Object.hasOwn(schemaMapKeyword, keyword) && isJsonObject(value) ? Object.values(value) : [value];
    for (const member of members) visit(member, change);
  }
  // Last, so that what it adds is not visited.
  change(schema);
}
