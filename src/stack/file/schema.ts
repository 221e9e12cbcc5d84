import * as v from 'valibot';
import type { JsonObject } from '../../base/json.ts';
import type { ChartSourceOptions } from '../../registry/types.ts';
import { MAX_RELEASES } from '../limits.ts';
import type { StackOverrides } from '../types.ts';

type NotInFile = 'source' | 'timeoutMs' | 'subchartNotes' | 'postRenderer' | 'labels' | 'cascade' | 'driver';
/** These are decided for one run, so that no file can make them the rule. */
type ForOneRun = 'allowDataLoss' | 'forceUnlock' | 'showSecrets';

/** What `defaults`, an environment and a release can each set, once references to variables are resolved. */
export interface Settings
  extends Omit<StackOverrides, NotInFile | ForOneRun>,
    Omit<ChartSourceOptions, 'signal' | 'onProgress' | 'baseDir'> {
  chart?: string;
  namespace?: string;
  context?: string;
  installed?: boolean;
  labels?: Record<string, string>;
  releaseLabels?: Record<string, string>;
  timeout?: string;
  renderSubchartNotes?: boolean;
  postRenderer?: string;
  postRendererArgs?: string[];
  cascade?: 'background' | 'foreground' | 'orphan';
}

/** The outline of a valid file. */
export interface StackData {
  name?: JsonObject | string;
  defaults?: JsonObject | null;
  environments?: Record<string, (JsonObject & { releases?: Record<string, JsonObject | null> | null }) | null> | null;
  releases: (JsonObject & { name: string; needs?: string[] | null })[];
}

export const LABEL_VALUE: RegExp = /^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$/;
export const LABEL_RULE = 'up to 63 letters, digits, -, _ and ., beginning and ending with a letter or digit';

// A message completes "KEY must be". That of a strict object, if it is about a key, is instead the keys that it has.
const MAP = 'a map';
const TEXT = 'text';

function strict(entries: v.ObjectEntries): v.GenericSchema {
  return v.strictObject(entries, ({ expected }) => (expected === 'never' ? Object.keys(entries).join(' ') : MAP));
}

function described(schema: v.GenericSchema, description: string): v.GenericSchema {
  return v.pipe(schema, v.description(description));
}

function settingEntries(text: v.GenericSchema, variable: v.GenericSchema): Record<keyof Settings, v.GenericSchema> {
  const option = (schema: v.GenericSchema, about: string): v.GenericSchema => described(v.optional(schema), about);
  const flag = (about: string): v.GenericSchema => option(v.boolean('true or false'), about);
  const list = (item: v.GenericSchema, about: string): v.GenericSchema =>
    described(v.nullish(v.array(item, 'a list')), about);
  const map = (item: v.GenericSchema, about: string): v.GenericSchema =>
    described(v.nullish(v.record(v.string(), item, MAP)), about);
  const fileOrMap = v.union([v.string(), v.record(v.string(), v.unknown())], 'a file or a map');
  const assignment = v.pipe(v.string('KEY=VALUE'), v.regex(/=|^\s*\{/, 'KEY=VALUE'));
  const count = 'a whole number';
  return {
    chart: option(text, 'A folder or archive relative to this file, repo/name, or an https or oci URL.'),
    namespace: option(text, "The release's namespace. Default: that of -n, else the context's."),
    context: option(text, 'The kubeconfig context. Default: that of --kube-context, else the current one.'),
    installed: flag('False uninstalls the release.'),
    labels: map(v.string(TEXT), 'Labels for selecting releases with -l.'),
    releaseLabels: map(text, "Labels for the release's records."),
    values: list(fileOrMap, 'Values files, plain or encrypted, and inline values. Later ones win.'),
    set: list(assignment, 'As --set.'),
    setString: list(assignment, 'As --set-string.'),
    setJson: list(assignment, 'As --set-json.'),
    setFile: list(assignment, 'KEY=PATH, as --set-file.'),
    setLiteral: list(assignment, 'As --set-literal.'),
    patches: list(fileOrMap, 'Patch files, or patches, to apply after rendering.'),
    postRenderer: option(text, 'A program to pass the manifests through.'),
    postRendererArgs: list(text, 'The arguments of the post-renderer.'),
    skipSchemaValidation: flag('Do not check the values against values.schema.json.'),
    renderSubchartNotes: flag("Add the subcharts' notes to the chart's own."),
    version: option(text, 'The version of a fetched chart, or a constraint such as ^1.2.'),
    devel: flag('Consider pre-releases too.'),
    repo: option(text, 'The URL of the repository that holds the chart.'),
    username: option(text, "The user name for the chart's repository or registry."),
    password: option(text, 'Its password.'),
    passCredentials: flag('Send the credentials also to other hosts that the repository names.'),
    caFile: option(text, "The authorities to trust for the chart's server."),
    certFile: option(text, "A client certificate for the chart's server."),
    keyFile: option(text, "That certificate's key."),
    insecureSkipTlsVerify: flag("Do not check the certificate of the chart's server."),
    plainHttp: flag('Talk to an OCI registry without TLS.'),
    verify: flag("Check the chart's signature."),
    keyring: option(text, 'The public keys to check it with.'),
    dependencyUpdate: flag("Fetch a chart folder's dependencies if some are missing."),
    createNamespace: flag('Create the namespace if it is missing.'),
    timeout: option(
      v.union([v.string(), variable], 'a duration such as 5m'),
      'How long each hook and each wait may take, such as 90s. Default: 5m.',
    ),
    wait: option(
      v.union([v.boolean(), v.literal('legacy')], 'true, false or legacy'),
      'Wait until objects are ready; legacy passes over custom resources. Default: true.',
    ),
    hooks: flag('Run hooks. Default: true.'),
    logs: flag("Show the new pods' logs and events."),
    description: option(text, 'A description for the history.'),
    rollbackOnFailure: flag('After a failure, restore what was there before.'),
    cleanupOnFail: flag('After a failure, delete the objects that the run created.'),
    takeOwnership: flag("Adopt objects that exist and are not this release's."),
    allowUnknownFields: flag('Leave out, with a warning, the fields that the cluster does not know.'),
    recreateImmutable: flag('Delete and create anew an object whose immutable fields change.'),
    recheck: flag('Dry-run every object, even those known to be unchanged.'),
    always: flag('Make a revision, and run the hooks, even if nothing differs.'),
    skipCrds: flag('Leave the CRDs in crds/ alone.'),
    only: list(v.string(TEXT), 'Deploy and prune only what these filters match.'),
    skip: list(v.string(TEXT), 'Neither deploy nor prune what these filters match.'),
    owner: option(text, 'KIND/NAME of an object to set as the owner of the objects.'),
    historyMax: option(
      v.pipe(v.number(count), v.integer(count), v.minValue(0, count)),
      'The number of revisions to keep; 0 is no limit. Default: 10.',
    ),
    keepHistory: flag('Keep the records when the release is uninstalled.'),
    cascade: option(
      v.picklist(['background', 'foreground', 'orphan'], 'background, foreground or orphan'),
      "What an uninstall does to the objects' dependents.",
    ),
  };
}

/** The one definition of davit.yaml. `named` are its parts that a JSON Schema states once. */
export function stackSchema(): { schema: v.GenericSchema; named: Record<string, v.GenericSchema> } {
  const variable = described(
    v.strictObject({ $env: v.string(), default: v.optional(v.string()) }),
    'The text of an environment variable.',
  );
  const text = v.union([v.string(), variable], TEXT);
  const entries = settingEntries(text, variable);
  const settings = strict(entries);
  const needs = v.nullish(v.array(v.string('NAME or NAMESPACE/NAME'), 'a list'));
  const release = strict({
    name: described(v.string(TEXT), "The release's name."),
    needs: described(needs, 'The releases that must be ready first, each as NAME or NAMESPACE/NAME.'),
    ...entries,
  });
  const overrides = v.nullish(v.record(v.string(), v.nullish(settings), MAP));
  const environment = strict({
    releases: described(overrides, 'Settings for single releases, by NAME or NAMESPACE/NAME.'),
    ...entries,
  });
  const environments = v.record(v.pipe(v.string(), v.regex(LABEL_VALUE, LABEL_RULE)), v.nullish(environment), MAP);
  const schema = strict({
    name: described(v.optional(text), 'Marks the releases, so that one dropped from this file is noticed.'),
    defaults: described(v.nullish(settings), 'Settings for every release.'),
    environments: described(v.nullish(environments), 'Further settings, chosen with -e.'),
    templates: described(v.optional(v.unknown()), 'A place for YAML anchors. It is not read.'),
    releases: v.pipe(v.array(release, 'a list'), v.maxLength(MAX_RELEASES, `a list of at most ${MAX_RELEASES}`)),
  });
  return { schema, named: { ...entries, variable, text, settings } };
}
