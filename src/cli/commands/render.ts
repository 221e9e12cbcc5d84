import { join } from 'node:path';
import type { Command } from 'commander';
import {
  DavitError,
  joinManifests,
  nameFromTemplate,
  type RenderOptions,
  type RenderResult,
  render,
  renderStack,
  resolveNamespace,
} from '../../index.ts';
import { collect, withExamples } from '../command.ts';
import { addChartFlags, type ChartFlags, chartSourceFrom } from '../flags/chart.ts';
import { acceptDeployFlags } from '../flags/helm-only.ts';
import {
  addRenderingFlags,
  addValuesFlags,
  collectList,
  type RenderingFlags,
  renderingFrom,
  type ValuesFlags,
  valuesFrom,
} from '../flags/values.ts';
import { addStackFlags, refuseStackFlags, type StackFlags, selectionFrom } from '../stack/flags.ts';
import { plain, print, warn } from '../terminal.ts';

interface Flags extends StackFlags, ValuesFlags, RenderingFlags, ChartFlags {
  nameTemplate?: string;
  generateName?: boolean;
  namespace?: string;
  kubeconfig?: string;
  kubeContext?: string;
  patch?: string[];
  kubeVersion?: string;
  apiVersions?: string[];
  isUpgrade?: boolean;
  includeCrds?: boolean;
  hooks: boolean;
  skipTests?: boolean;
  showOnly?: string[];
  outputDir?: string;
  releaseName?: boolean;
  debug?: boolean;
}

export function define(command: Command): void {
  command
    .usage('[options] [[name] chart]')
    .argument('[name]', 'the name of the release; "release-name" if only a chart is given')
    .argument('[chart]', 'a folder, a .tgz, repository/name, a URL, oci://, or plain manifests (a file, a folder, -)')
    .option('--name-template <template>', 'a Go template that gives the name, in place of the argument')
    .option('-g, --generate-name', 'as in Helm, the same as giving no name')
    .option('-n, --namespace <name>', "the release's namespace (default: the context's)")
    .option('--kubeconfig <file>', 'the kubeconfig to take the default namespace from')
    .option('--kube-context <name>', 'the context to take the default namespace from');
  addRenderingFlags(addValuesFlags(command))
    .option('--patch <file>', 'apply these JSON patches after rendering', collect)
    .option('--kube-version <version>', 'the Kubernetes version to render for (default: 1.36.0)')
    .option('-a, --api-versions <list>', 'further APIs for .Capabilities.APIVersions', collectList)
    .option('--is-upgrade', 'set .Release.IsUpgrade instead of .Release.IsInstall')
    .option('--include-crds', 'also print the files in crds/')
    .option('--no-hooks', 'leave out hooks')
    .option('--skip-tests', 'leave out test hooks')
    .option('-s, --show-only <template>', 'print only this template, such as templates/service.yaml', collect)
    .option('--output-dir <folder>', 'write a file for each template instead of printing')
    .option('--release-name', "with --output-dir, add a folder with the release's name")
    .option('--debug', 'print the output also when it is not valid YAML');
  addStackFlags(addChartFlags(acceptDeployFlags(command))).action(run);
  withExamples(
    command,
    'davit render web ./charts/web -f production.yaml --set image.tag=v2',
    'davit render ./charts/web -s templates/service.yaml',
    'davit render -e production -l tier=front',
  );
}

function optionsFrom(flags: Flags): Omit<RenderOptions, 'chart'> {
  return {
    ...valuesFrom(flags),
    ...renderingFrom(flags),
    source: chartSourceFrom(flags),
    patches: flags.patch,
    kubeVersion: flags.kubeVersion,
    apiVersions: flags.apiVersions,
    isUpgrade: flags.isUpgrade,
    includeCrds: flags.includeCrds,
    noHooks: !flags.hooks,
    skipTests: flags.skipTests,
    showOnly: flags.showOnly,
    outputDir: flags.outputDir,
    onInvalidOutput: flags.debug ? (files) => print(plain(joinManifests(files))) : undefined,
  };
}

function show({ output, written, warnings }: RenderResult, flags: Flags, prefix = ''): void {
  for (const warning of warnings) warn(`${prefix}${warning}`);
  if (flags.outputDir) print(written.map((path) => `wrote ${plain(path)}\n`).join(''));
  else process.stdout.write(output);
}

function nameAndChart(first: string, second: string | undefined, flags: Flags): [string, string] {
  const { nameTemplate, generateName } = flags;
  if (second === undefined) return [nameTemplate ? nameFromTemplate(nameTemplate) : 'release-name', first];
  if (!nameTemplate && !generateName) return [first, second];
  const flag = nameTemplate ? '--name-template' : '--generate-name';
  throw new DavitError('usage', `${flag} cannot be combined with the name ${first}`, { hint: 'drop one of them' });
}

async function run(first: string | undefined, second: string | undefined, flags: Flags): Promise<void> {
  const connection = {
    namespace: flags.namespace ?? process.env.HELM_NAMESPACE,
    kubeconfig: flags.kubeconfig,
    context: flags.kubeContext ?? process.env.HELM_KUBECONTEXT,
  };
  if (first === undefined) {
    const releases = await renderStack({ ...selectionFrom(flags), connection, overrides: optionsFrom(flags) });
    for (const release of releases) show(release, flags, `[${release.id}] `);
    return;
  }
  refuseStackFlags(flags);
  const [release, chart] = nameAndChart(first, second, flags);
  const outputDir = flags.outputDir && flags.releaseName ? join(flags.outputDir, release) : flags.outputDir;
  show(
    await render({ ...optionsFrom(flags), release, chart, namespace: resolveNamespace(connection), outputDir }),
    flags,
  );
}
