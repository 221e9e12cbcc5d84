import type { JsonObject } from '../../base/json.ts';
import { readJson } from '../../yaml/read.ts';
import { writeJsonAsYaml } from '../../yaml/write.ts';
import type { ChartDependency, ChartFile, ChartMetadata } from '../types.ts';

function withoutEmpties(fields: object): JsonObject {
  const isEmpty = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
}

/** A dependency with the fields that Go writes, in Go's order: a lock file's digest is taken of this. */
export function dependencyAsJson(dependency: ChartDependency): JsonObject {
  const { name, version, repository = '', condition, tags, enabled, alias } = dependency;
  const imports = dependency['import-values']?.map((entry) =>
    entry && typeof entry === 'object' ? Object.fromEntries(Object.entries(entry).sort()) : entry,
  );
  return {
    name,
    ...withoutEmpties({ version }),
    repository,
    ...withoutEmpties({ condition, tags, enabled, 'import-values': imports, alias }),
  };
}

/** Chart.yaml as Helm writes it into indexes, provenance files and registries. */
export function metadataAsJson(metadata: ChartMetadata): JsonObject {
  return withoutEmpties({ ...metadata, dependencies: metadata.dependencies?.map(dependencyAsJson) });
}

/** A Chart.yaml with those fields set. Its comments are lost. */
export function withFields({ name, data }: ChartFile, fields: JsonObject): ChartFile {
  const written = readJson(data.toString(), name) as JsonObject;
  return { name, data: Buffer.from(writeJsonAsYaml({ ...written, ...fields })) };
}
