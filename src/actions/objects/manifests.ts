import { abortable } from '../../base/abort.ts';
import { DavitError, isDavitError } from '../../base/errors.ts';
import { digString, type JsonObject } from '../../base/json.ts';
import type { KubeObject } from '../../base/object.ts';
import { type FileDocument, inDocument } from '../../chart/manifest-file.ts';
import { sortDocuments } from '../../chart/output/hooks.ts';
import { withVersions } from '../../chart/reshape/reshape.ts';
import { isVersioned, needsSalt } from '../../chart/reshape/versioned.ts';
import type { Cluster } from '../../kube/types.ts';
import { errorFor, faultOf } from '../../plan/faults.ts';
import { type Intent, plainIntent } from '../../plan/intent.ts';
import { findOwner, withOwner } from '../../plan/owner.ts';
import type { Plan } from '../../plan/plan.ts';
import { withVersionsBeforeHooks } from '../../plan/versions.ts';
import { VERSION_SALT } from '../../resource/annotations.ts';
import { resourcesFrom, withoutRepeats } from '../../resource/from-documents.ts';
import type { SourceDocument } from '../../resource/resource.ts';
import { checkCall } from '../check-call.ts';
import type { OperationResult } from '../options.ts';
import { applyObjects, planObjects, type Setting, withoutUndefined } from './operate.ts';
import type { ApplyOptions, ObjectLike } from './options.ts';
import { readSource, type Source } from './sources.ts';

export type ObjectTest = (object: KubeObject) => boolean | Promise<boolean>;

/** Objects to apply without a release. Each `with` method gives a new builder, and nothing is read before the end. */
export interface Manifests {
  /** Adds YAML or JSON. `name` stands for it in errors; without `text`, it is the file to read. */
  withYaml(name: string, text?: string): Manifests;
  /** Adds a Go template with `data` as its dot or, if `name` ends in `.eta`, an Eta template with `data` as `it`. */
  withTemplate(name: string, data: object, text?: string): Manifests;
  /** For the namespaced objects that name none. Default: the connection's. */
  withNamespace(namespace: string): Manifests;
  /** Sets an owner reference wherever that is safe: to `KIND/NAME`, or to an object that was read from the cluster. */
  withOwner(owner: string | KubeObject | ObjectLike): Manifests;
  /** Hands `collect` copies of the matching objects as they are written, before any filter, once in each run. */
  withCollector(matches: ObjectTest, collect: (objects: KubeObject[]) => unknown): Manifests;
  /** Leaves out the objects that do not match. */
  withFilter(matches: ObjectTest): Manifests;
  /** What `apply` would do, checked by the server. It writes nothing. */
  plan(options?: ApplyOptions): Promise<Plan>;
  /** Applies what differs, in a safe order, and waits until that is ready. It prunes nothing. */
  apply(options?: ApplyOptions): Promise<OperationResult>;
}

interface Recipe {
  sources: readonly Source[];
  namespace?: string;
  owner?: string | KubeObject;
  collectors: readonly { matches: ObjectTest; collect(objects: KubeObject[]): unknown }[];
  filters: readonly ObjectTest[];
}

async function readDocuments({ sources, collectors, filters }: Recipe): Promise<FileDocument[]> {
  const documents = (await Promise.all(sources.map(readSource))).flat();
  const copyOf = ({ object }: FileDocument): KubeObject => withoutUndefined(object as KubeObject);
  const select = async (among: FileDocument[], matches: ObjectTest): Promise<FileDocument[]> => {
    const verdicts = await Promise.all(among.map((document) => matches(copyOf(document))));
    return among.filter((_, index) => verdicts[index]);
  };
  for (const { matches, collect } of collectors) await collect((await select(documents, matches)).map(copyOf));
  let kept = documents;
  for (const matches of filters) kept = await select(kept, matches);
  return kept;
}

/** With no record to keep a salt in, each run would make another version. */
function checkSalted({ source, object = {} }: SourceDocument): void {
  if (!isVersioned(object) || !needsSalt(object) || digString(object, 'metadata', 'annotations', VERSION_SALT)) return;
  throw new DavitError('manifest', `${object.kind} ${object.metadata.name} cannot be versioned without a release`, {
    at: { file: source },
    hint: `use ensureByHash, or give it a secret ${VERSION_SALT} annotation`,
  });
}

async function intentFor(
  cluster: Cluster,
  documents: readonly SourceDocument[],
  given: Recipe['owner'],
  { discovery, placement, signal, warnings }: Setting,
): Promise<Intent> {
  const onWarning = (message: string): void => void warnings.push(message);
  documents.forEach(checkSalted);
  const { manifests, hooks } = withVersions(sortDocuments(documents, onWarning), placement);
  const owner = given && (await findOwner(cluster, discovery, given, placement.namespace, signal));
  const owned = owner ? withOwner(manifests, owner, placement, onWarning) : manifests;
  const wanted = [
    ...withoutRepeats(resourcesFrom(owned, { ...placement, role: 'object', onWarning }), { onWarning }),
    ...resourcesFrom(hooks, { ...placement, role: 'hook', onWarning }),
  ];
  const injection = wanted.find(({ role }) => role === 'injection');
  if (injection)
    throw errorFor([faultOf(injection, 'manifest', 'is an injection, which needs a name', { hint: 'use inject()' })]);
  return plainIntent('install', withVersionsBeforeHooks(wanted, 'install'));
}

async function run<T>(
  cluster: Cluster,
  recipe: Recipe,
  options: ApplyOptions,
  verb: (...args: Parameters<typeof planObjects>) => Promise<T>,
): Promise<T> {
  checkCall(cluster, options);
  const read = await abortable(options.signal, () => readDocuments(recipe));
  const labelOf = ({ source, number }: FileDocument): string => `${source}, document ${number}`;
  const documents = read.map((document) => ({
    source: labelOf(document),
    text: document.text,
    object: document.object,
  }));
  const objects = read.map(({ object }) => object as KubeObject);
  try {
    return await verb(cluster, objects, { ...options, namespace: options.namespace || recipe.namespace }, (setting) =>
      intentFor(cluster, documents, recipe.owner, setting),
    );
  } catch (error) {
    if (!isDavitError(error)) throw error;
    const culprit = read.find((document) => labelOf(document) === error.at?.file);
    throw culprit ? inDocument(error, culprit) : error;
  }
}

function checkFunctions(call: string, ...args: readonly unknown[]): void {
  if (args.some((arg) => typeof arg !== 'function'))
    throw new DavitError('usage', `each argument of ${call} must be a function`);
}

function builder(cluster: Cluster, recipe: Recipe): Manifests {
  const changed = (change: Partial<Recipe>): Manifests => builder(cluster, { ...recipe, ...change });
  return {
    withYaml: (name, text) => changed({ sources: [...recipe.sources, { name, text }] }),
    withTemplate: (name, data, text) =>
      changed({ sources: [...recipe.sources, { name, text, data: (data ?? {}) as JsonObject }] }),
    withNamespace: (namespace) => changed({ namespace }),
    withOwner: (owner) => changed({ owner: owner as Recipe['owner'] }),
    withCollector(matches, collect) {
      checkFunctions('withCollector(matches, collect)', matches, collect);
      return changed({ collectors: [...recipe.collectors, { matches, collect }] });
    },
    withFilter(matches) {
      checkFunctions('withFilter(matches)', matches);
      return changed({ filters: [...recipe.filters, matches] });
    },
    plan: async (options = {}) => (await run(cluster, recipe, options, planObjects)).plan,
    apply: (options = {}) => run(cluster, recipe, options, applyObjects),
  };
}

/** Begins a set of objects for operators and scripts. */
export function manifests(cluster: Cluster): Manifests {
  return builder(cluster, { sources: [], collectors: [], filters: [] });
}
