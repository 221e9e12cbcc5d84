import { type GoFunction, GoInt, type MethodTable, type Value, type ValueMap } from '../../base/value.ts';
import { asPlainMap } from '../../template/functions/go-types.ts';
import { writeYaml } from '../../yaml/write.ts';
import { type PlacedChart, sectionOf } from '../tree.ts';
import type { RenderInput } from '../types.ts';
import { isTable, valueAt } from '../values/merge.ts';
import { capabilitiesOf } from './capabilities.ts';
import { chartObjectOf, mapOf } from './chart-object.ts';
import { filesOf } from './files.ts';

/** Each chart's values as Helm made them. A map that a template sets in their place keeps its own type. */
const originalValues = new WeakSet<ValueMap>();

/** The dot that the templates of each chart start with, by the chart's path. Templates may change any of it. */
export function createScopes(
  charts: readonly PlacedChart[],
  values: ValueMap,
  input: RenderInput,
): Map<string, ValueMap> {
  const { name, namespace, revision, isUpgrade } = input.release;
  const Release = mapOf({
    IsInstall: !isUpgrade,
    IsUpgrade: isUpgrade,
    Name: name,
    Namespace: namespace,
    Revision: new GoInt(revision),
    Service: 'Helm',
  });
  const Capabilities = capabilitiesOf(input);
  const scopes = new Map<string, ValueMap>();
  for (const { chart, path, keys } of charts.toReversed()) {
    // Of two subcharts with one name, the later one's templates replace the other's.
    if (scopes.has(path)) continue;
    const Subcharts: ValueMap = new Map(
      chart.subcharts.map(({ metadata }) => [metadata.name, scopes.get(`${path}/charts/${metadata.name}`) ?? null]),
    );
    const Chart = chartObjectOf(chart.metadata, keys.length === 0);
    const Values = sectionOf(values, keys);
    Values.methods = valuesMethods();
    originalValues.add(Values);
    scopes.set(path, mapOf({ Capabilities, Chart, Files: filesOf(chart.files), Release, Subcharts, Values }));
  }
  return scopes;
}

/**
 * Runs one file. A chart's dot and values have Helm's type `common.Values` for its own files, but are plain maps where
 * the parent reaches them, so they carry the type only meanwhile.
 */
export function withinScope<T>(scope: ValueMap, source: string, basePath: string, run: () => T): T {
  const template = mapOf({ BasePath: basePath, Name: source });
  scope.set('Template', template);
  scope.methods ??= valuesMethods();
  const values = scope.get('Values');
  const typed = isTable(values) && originalValues.has(values) ? [scope, template, values] : [scope, template];
  for (const map of typed) map.goType = 'common.Values';
  try {
    return run();
  } finally {
    for (const map of typed) map.goType = undefined;
  }
}

function valuesMethods(): MethodTable {
  return new Map<string, GoFunction>([
    ['AsMap', { params: [], call: asPlainMap }],
    ['YAML', { params: [], call: writeYaml }],
    ['Table', { params: ['string'], call: tableAt }],
    ['PathValue', { params: ['string'], call: leafAt }],
  ]);
}

function tableAt(values: ValueMap, path: string): Value {
  const found = valueAt(values, path);
  if (isTable(found)) return found;
  throw new Error(`${JSON.stringify(path)} is not a table`);
}

function leafAt(values: ValueMap, path: string): Value {
  const found = valueAt(values, path);
  if (found !== undefined && !isTable(found)) return found;
  throw new Error(`${JSON.stringify(path)} is not a value`);
}
