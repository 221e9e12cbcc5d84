import { once } from '../base/collections.ts';
import { isDavitError } from '../base/errors.ts';
import { bytesToString, compareStrings } from '../base/go-string.ts';
import type { ValueMap } from '../base/value.ts';
import { KeyRehearsal } from '../template/key-rehearsal.ts';
import { TemplateSet, type Trace } from '../template/template-set.ts';
import type { ValueUsage } from '../template/value-usage.ts';
import { createScopes, withinScope } from './context/scope.ts';
import { Lookups } from './lookups.ts';
import type { PlacedChart } from './tree.ts';
import type { RenderInput } from './types.ts';

/** What Go and Eta templates have in common. */
type Engine = Pick<TemplateSet, 'add' | 'execute' | 'trace'>;

interface TemplateFile {
  source: string;
  chartPath: string;
  data: Buffer;
  depth: number;
  /** For a Go template of a library chart, the library's name and its own. */
  libraryFile: string | undefined;
}

/** Runs a file with the values as the files before it have left them. */
type Pass = <T>(file: TemplateFile, run: (engine: Engine, scope: ValueMap) => T) => T;

export interface TemplateJob {
  charts: readonly PlacedChart[];
  input: RenderInput;
  /** Templates change the values, so each pass needs its own. */
  freshValues: () => ValueMap;
  usage: ValueUsage | undefined;
  warn: (message: string) => void;
}

export interface TemplateOutput {
  /** The text of each template, by source, in the order in which they ran. */
  files: Map<string, string>;
  /** The values that the last pass ran on. */
  values: ValueMap;
  /** Runs a file again, so as to tell where its lines came from. In the order of `files`, all calls share one pass. */
  trace(source: string): Trace;
}

/** Runs every template of the charts, as often as it takes to answer their lookups and make their keys. */
export async function runTemplates(job: TemplateJob): Promise<TemplateOutput> {
  const { input, usage } = job;
  const lookups = new Lookups(input.lookup);
  const keys = new KeyRehearsal();
  const go = new TemplateSet({
    lookup: (apiVersion, kind, namespace, name) => lookups.answer({ apiVersion, kind, namespace, name }),
    warn: input.lint ? (message) => void (keys.hasOpen || job.warn(message)) : undefined,
    usage,
    keys,
  });
  const templates = withoutRepeatedLibraries(templateFilesOf(job.charts));
  const hasEta = templates.some(({ source }) => isEta(source));
  const eta: Engine = hasEta ? (await (await import('../template/eta/index.ts')).loadEta())(go, usage) : go;
  const engineFor = (source: string): Engine => (isEta(source) ? eta : go);
  for (const { source, data } of templates) engineFor(source).add(source, bytesToString(data));
  const runnable = templates.filter(({ source }) => !isPartial(source));

  function startPass(values: ValueMap): Pass {
    const scopes = createScopes(job.charts, values, input);
    go.startPass();
    keys.startPass();
    return ({ source, chartPath }, run) => {
      const scope = scopes.get(chartPath) as ValueMap;
      return withinScope(scope, source, `${chartPath}/templates`, () => run(engineFor(source), scope));
    };
  }

  const indexes = once(() => new Map(runnable.map(({ source }, index) => [source, index])));
  let replay: { within: Pass; next: number } | undefined;
  function trace(source: string): Trace {
    const index = indexes().get(source) as number;
    if (!replay || replay.next > index) replay = { within: startPass(job.freshValues()), next: 0 };
    const { within, next } = replay;
    for (const file of runnable.slice(next, index)) within(file, (engine, scope) => engine.execute(file.source, scope));
    replay.next = index + 1;
    return within(runnable[index] as TemplateFile, (engine, scope) => engine.trace(source, scope));
  }

  for (;;) {
    input.signal?.throwIfAborted();
    const values = job.freshValues();
    const within = startPass(values);
    const files = new Map<string, string>();
    const failures: unknown[] = [];
    for (const file of runnable) {
      try {
        files.set(
          file.source,
          within(file, (engine, scope) => engine.execute(file.source, scope)),
        );
      } catch (error) {
        if (!(lookups.hasOpen || keys.hasOpen) || isDavitError(error, 'limit')) throw error;
        // An answer may mend it. Meanwhile the other files can ask their questions in the same round.
        failures.push(error);
      }
    }
    if (lookups.hasOpen && (await lookups.settle())) continue;
    if (keys.hasOpen) {
      await keys.settle(input.signal);
      continue;
    }
    if (failures.length > 0) throw failures[0];
    return { files, values, trace };
  }
}

function isEta(source: string): boolean {
  return source.endsWith('.eta');
}

function isPartial(name: string): boolean {
  return name[name.lastIndexOf('/') + 1] === '_';
}

/** In the order in which Helm parses and runs them: deepest first, so that a parent's definitions win. */
function templateFilesOf(charts: readonly PlacedChart[]): TemplateFile[] {
  const files = new Map<string, TemplateFile>();
  for (const { chart, path } of charts) {
    for (const { name, data } of chart.templates) {
      const source = `${path}/${name}`;
      const isLibrary = chart.metadata.type === 'library';
      if (isLibrary && !isPartial(name)) continue;
      const libraryFile = isLibrary && !isEta(name) ? `${chart.metadata.name}/${name}` : undefined;
      files.set(source, { source, chartPath: path, data, depth: source.split('/').length, libraryFile });
    }
  }
  return [...files.values()].sort((a, b) => b.depth - a.depth || compareStrings(b.source, a.source));
}

/** Subcharts often bring the same library. The last copy replaces every definition of the others, which go unparsed. */
function withoutRepeatedLibraries(files: readonly TemplateFile[]): TemplateFile[] {
  const last = new Map(files.map((file) => [file.libraryFile, file]));
  return files.filter((file) => {
    const later = file.libraryFile === undefined ? undefined : last.get(file.libraryFile);
    return !later || later === file || !later.data.equals(file.data);
  });
}
