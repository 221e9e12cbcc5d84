import { parseVersion } from '../base/semver/index.ts';
import { type MetadataSource, metadataError, readMetadataFields } from './metadata-fields.ts';
import type { ChartDependency, ChartMetadata } from './types.ts';

/** Reads and checks a Chart.yaml. A chart of apiVersion v1 lists its dependencies in `requirements`. */
export function parseMetadata(source: MetadataSource, requirements?: MetadataSource): ChartMetadata {
  const listed = requirements ? readMetadataFields(requirements) : {};
  const fields: Partial<ChartMetadata> = { ...readMetadataFields(source), ...listed };
  const { apiVersion = 'v1', name, version, type = 'application', dependencies = [] } = fields;
  if (!name) throw metadataError(source, ['name'], 'is required', 'add a line such as name: web');
  if (/^\.\.?$|[/\\]/.test(name)) throw metadataError(source, ['name'], 'cannot be a path', 'use a plain name');
  if (!version || !parseVersion(version)) {
    const problem = version ? `${JSON.stringify(version)} is not a semantic version` : 'is required';
    throw metadataError(source, ['version'], problem, 'write it like version: 1.2.3');
  }
  if (type !== 'application' && type !== 'library') {
    throw metadataError(source, ['type'], 'must be application or library');
  }
  checkDependencyNames(dependencies, requirements && listed.dependencies ? requirements : source);
  return { ...fields, apiVersion, name, version };
}

function checkDependencyNames(dependencies: readonly ChartDependency[], source: MetadataSource): void {
  const taken = new Set<string>();
  for (const [index, { name, alias }] of dependencies.entries()) {
    const path = ['dependencies', index];
    if (!name) throw metadataError(source, path, 'has no name');
    if (alias && !/^[\w-]+$/.test(alias)) {
      throw metadataError(source, [...path, 'alias'], 'may hold only letters, digits, - and _');
    }
    if (taken.has(alias ?? name)) {
      throw metadataError(source, path, `is the second one named ${alias ?? name}`, 'give each its own alias');
    }
    taken.add(alias ?? name);
  }
}
