import type { JsonObject } from '../base/json.ts';
import type { ValueMap } from '../base/value.ts';

export interface ChartFile {
  /** The path inside the chart, with forward slashes. */
  name: string;
  data: Buffer;
}

export interface ChartDependency {
  name: string;
  version?: string;
  repository?: string;
  condition?: string;
  tags?: string[];
  enabled?: boolean;
  'import-values'?: (string | { child: string; parent: string })[];
  alias?: string;
}

/** Chart.yaml, with the keys that Helm's release record uses. */
export interface ChartMetadata {
  apiVersion: string;
  name: string;
  version: string;
  appVersion?: string;
  description?: string;
  type?: string;
  kubeVersion?: string;
  home?: string;
  icon?: string;
  sources?: string[];
  keywords?: string[];
  maintainers?: { name?: string; email?: string; url?: string }[];
  condition?: string;
  tags?: string;
  deprecated?: boolean;
  annotations?: Record<string, string>;
  dependencies?: ChartDependency[];
}

/** A loaded chart. Rendering never changes it. */
export interface Chart {
  metadata: ChartMetadata;
  lock?: JsonObject;
  values: ValueMap;
  schema?: Buffer;
  templates: readonly ChartFile[];
  /** What `.Files` offers, `crds/` included. */
  files: readonly ChartFile[];
  /** Every file as it was read, those of subcharts too. */
  raw: readonly ChartFile[];
  subcharts: readonly Chart[];
  /** Only for plain manifests: what stands in the place of the templates' output. */
  documents?: readonly RenderedDocument[];
  /** The folder that it was loaded from. Absent for an archive and for a subchart. */
  folder?: string;
  /** What loading noticed, such as a link that leaves the folder. */
  warnings?: readonly string[];
}

/** The values that a user gives, in rising priority. */
export interface ValuesInput {
  /** Files (`-` for standard input) and inline values, in order. */
  values?: string | object | readonly (string | object)[];
  setJson?: readonly string[];
  set?: readonly string[];
  setString?: readonly string[];
  setFile?: readonly string[];
  setLiteral?: readonly string[];
}

export interface LookupQuery {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
}

/** The choices that rendering has in every command. */
export interface RenderingOptions {
  skipSchemaValidation?: boolean;
  /** Adds the notes of subcharts to the chart's own. */
  subchartNotes?: boolean;
  /** A program that is given the manifests on standard input and prints the ones to use. */
  postRenderer?: { command: string; args?: readonly string[] };
}

export interface RenderInput extends RenderingOptions {
  release: { name: string; namespace: string; revision: number; isUpgrade: boolean };
  /** The user's values. Not changed. */
  values: ValueMap;
  /** As typed, or as the server reports it, where `minor` can be `34+`. Default: what Helm assumes offline. */
  kubeVersion?: string | { gitVersion: string; major: string; minor: string };
  /** The server's whole list. Default: what Helm assumes offline. */
  apiVersions?: readonly string[];
  /** Added to `apiVersions`. */
  extraApiVersions?: readonly string[];
  /** Answers `lookup` with an object, a list object, or undefined. Without it every lookup is empty. */
  lookup?: (query: LookupQuery) => Promise<JsonObject | undefined>;
  /** Only warns when `charts/` holds another version than Chart.yaml asks for. */
  allowStaleSubcharts?: boolean;
  /** Parses a CRD's schemas, and so finds their faults, only when they are first read. */
  lazySchemas?: boolean;
  /** As `helm lint` renders: `required` and `fail` only warn, and `kubeVersion` and dependencies are not checked. */
  lint?: boolean;
  /** Is given the output of every template before the error, if some of it is not valid. It may hold secrets. */
  onInvalidOutput?: (files: { source: string; text: string }[]) => void;
  signal?: AbortSignal;
}

/** One YAML document of the output. */
export interface RenderedDocument {
  /** As after `# Source:`, such as `web/templates/service.yaml`. */
  source: string;
  /** Exactly as Helm prints and stores it. */
  text: string;
  /** Undefined for a document with only comments. */
  object: JsonObject | undefined;
}

export interface RenderedHook extends RenderedDocument {
  name: string;
  kind: string;
  events: string[];
  weight: number;
  deletePolicies: string[];
  outputLogPolicies: string[];
}

export interface RenderedChart {
  /** In Helm's install order. */
  manifests: RenderedDocument[];
  hooks: RenderedHook[];
  /** The files in `crds/` of the chart and its enabled subcharts, unparsed. */
  crds: { source: string; data: Buffer }[];
  notes: string;
  /** The chart as Helm stores it: after aliases, conditions and imports. */
  chart: Chart;
  warnings: string[];
}
