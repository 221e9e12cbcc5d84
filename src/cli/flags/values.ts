import type { Command } from 'commander';
import type { RenderingOptions, ValuesInput } from '../../index.ts';
import { collect } from '../command.ts';

export interface ValuesFlags {
  values?: string[];
  set?: string[];
  setString?: string[];
  setJson?: string[];
  setFile?: string[];
  setLiteral?: string[];
}

export interface RenderingFlags {
  skipSchemaValidation?: boolean;
  renderSubchartNotes?: boolean;
  postRenderer?: string;
  postRendererArgs?: string[];
}

/** The parser of a flag that, as in Helm, may be given several times and may hold a list with commas. */
export function collectList(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...value.split(',').filter((item) => item !== '')];
}

export function addValuesFlags(command: Command): Command {
  return command
    .option('-f, --values <file>', 'a values file, a URL, or - for standard input; later ones win', collectList)
    .option('--set <key=value>', 'set values, such as image.tag=v2,replicas=3', collect)
    .option('--set-string <key=value>', 'set values that stay strings', collect)
    .option('--set-json <key=json>', 'set values written as JSON', collect)
    .option('--set-file <key=path>', 'set values to the contents of files', collect)
    .option('--set-literal <key=text>', 'set one string exactly as written', collect);
}

export function valuesFrom({ values, set, setString, setJson, setFile, setLiteral }: ValuesFlags): ValuesInput {
  return { values, set, setString, setJson, setFile, setLiteral };
}

export function addRenderingFlags(command: Command): Command {
  return command
    .option('--skip-schema-validation', 'do not check the values against values.schema.json')
    .option('--render-subchart-notes', "add the subcharts' notes to the chart's own")
    .option('--post-renderer <program>', 'pass the manifests through this program')
    .option('--post-renderer-args <argument>', 'an argument for the post-renderer; repeat for more', collect);
}

export function renderingFrom(flags: RenderingFlags): RenderingOptions {
  return {
    skipSchemaValidation: flags.skipSchemaValidation,
    subchartNotes: flags.renderSubchartNotes,
    postRenderer: flags.postRenderer ? { command: flags.postRenderer, args: flags.postRendererArgs } : undefined,
  };
}
