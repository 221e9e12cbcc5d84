import { groupOf } from '../base/object.ts';
import { type AnnotationReader, oneOf, splitList } from './annotations.ts';
import { chartNameOf, type Resource } from './resource.ts';

const SELECTOR_KEYS = ['name', 'namespace', 'kind', 'group', 'version'] as const;

/** Other objects of the release, and the state that they must reach first. */
export interface Dependency {
  id: string;
  state: 'ready' | 'present' | 'absent';
  selector: Partial<Record<(typeof SELECTOR_KEYS)[number], string>>;
}

/** An object outside the release. `type` is as kubectl reads it. */
export interface ExternalDependency {
  type: string;
  name: string;
  namespace?: string;
}

export function readDependencies(
  reader: AnnotationReader,
  prefix: string,
  ...states: readonly Dependency['state'][]
): Dependency[] {
  return reader
    .readEach(prefix, (text): Omit<Dependency, 'id'> => {
      const selector: Dependency['selector'] = {};
      let state: Dependency['state'] | undefined;
      for (const term of splitList(text)) {
        const [key = '', value, ...excess] = term.split('=').map((part) => part.trim());
        if (value === undefined || excess.length > 0) throw new Error('write it as KEY=VALUE,KEY=VALUE');
        if (key === 'state') state = oneOf(...states)(value);
        else selector[oneOf(...SELECTOR_KEYS)(key)] = value;
      }
      if (!state) throw new Error(`add ${states.map((choice) => `state=${choice}`).join(' or ')}`);
      if (Object.keys(selector).length === 0) throw new Error(`add one of ${SELECTOR_KEYS.join('=, ')}=`);
      return { state, selector };
    })
    .map(([id, dependency]) => ({ id, ...dependency }));
}

function parseExternal(text: string): ExternalDependency {
  const parts = text.split('/');
  const [name, type, namespace] = parts.toReversed();
  if (!name || !type || parts.length > 3 || namespace === '') throw new Error('write it as [NAMESPACE/]KIND/NAME');
  return { type, name, namespace };
}

export function readExternalDependencies(
  reader: AnnotationReader,
  annotations: Readonly<Record<string, string>>,
): ExternalDependency[] {
  const byId = new Map<string, ExternalDependency>();
  for (const key of Object.keys(annotations)) {
    const id = /^(.+)\.external-dependency\.werf\.io\/resource$/.exec(key)?.[1];
    const dependency = id && reader.readKey(key, parseExternal);
    if (!dependency) continue;
    const namespace = annotations[`${id}.external-dependency.werf.io/namespace`] || dependency.namespace;
    byId.set(id, { ...dependency, namespace });
  }
  for (const [id, dependency] of reader.readEach('external-dependency', parseExternal)) byId.set(id, dependency);
  return [...byId.values()];
}

export function selects({ selector }: Dependency, resource: Resource): boolean {
  const { ref } = resource;
  const actual = {
    name: chartNameOf(resource),
    namespace: ref.namespace ?? '',
    kind: ref.kind,
    group: groupOf(ref.apiVersion),
    version: ref.apiVersion.split('/').at(-1),
  };
  return SELECTOR_KEYS.every(
    (key) => selector[key] === undefined || selector[key].toLowerCase() === actual[key]?.toLowerCase(),
  );
}
