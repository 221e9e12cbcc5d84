import type { Value, ValueMap } from '../../base/value.ts';
import type { ChartDependency, ChartMetadata } from '../types.ts';

export function mapOf(fields: Readonly<Record<string, Value>>): ValueMap {
  return new Map(Object.entries(fields));
}

/** `.Chart`, which Helm 4 makes a map with the names of its Go fields. */
export function chartObjectOf(metadata: ChartMetadata, isRoot: boolean): ValueMap {
  return mapOf({
    APIVersion: metadata.apiVersion,
    Annotations: stringMap(metadata.annotations),
    AppVersion: metadata.appVersion ?? '',
    Condition: metadata.condition ?? '',
    Dependencies: (metadata.dependencies ?? []).map(dependencyObjectOf),
    Deprecated: metadata.deprecated ?? false,
    Description: metadata.description ?? '',
    Home: metadata.home ?? '',
    Icon: metadata.icon ?? '',
    IsRoot: isRoot,
    Keywords: [...(metadata.keywords ?? [])],
    KubeVersion: metadata.kubeVersion ?? '',
    Maintainers: (metadata.maintainers ?? []).map(({ name = '', email = '', url = '' }) =>
      mapOf({ Email: email, Name: name, URL: url }),
    ),
    Name: metadata.name,
    Sources: [...(metadata.sources ?? [])],
    Tags: metadata.tags ?? '',
    Type: metadata.type ?? '',
    Version: metadata.version,
  });
}

function dependencyObjectOf(dependency: ChartDependency): ValueMap {
  return mapOf({
    Alias: dependency.alias ?? '',
    Condition: dependency.condition ?? '',
    Enabled: dependency.enabled ?? false,
    ImportValues: (dependency['import-values'] ?? []).map((entry) =>
      typeof entry === 'string' ? entry : stringMap(entry),
    ),
    Name: dependency.name,
    Repository: dependency.repository ?? '',
    Tags: [...(dependency.tags ?? [])],
    Version: dependency.version ?? '',
  });
}

export function stringMap(record: Readonly<Record<string, string>> | undefined): ValueMap {
  return Object.assign(mapOf(record ?? {}), { goType: 'map[string]string', isNil: record === undefined });
}
