import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { digString } from '../../base/json.ts';
import { decodeText } from '../../base/text.ts';
import { readJsonDocuments } from '../../yaml/read.ts';
import { findDependencyFaults } from '../dependency-check.ts';
import type { Chart, ChartFile } from '../types.ts';
import { finding, findingFrom, type LintFinding } from './findings.ts';
import { lintApi } from './objects.ts';

const TEMPLATE_NAME = /\.(?:yaml|yml|tpl|txt|eta)$/;

/** The checks that need no rendering: which files the chart has, its CRDs and its dependencies. */
export function lintLayout(chart: Chart, minor: number): LintFinding[] {
  const hasFile = (name: string): boolean => chart.raw.some((file) => file.name === name);
  const hasTemplates = chart.templates.length > 0 || (chart.folder && existsSync(join(chart.folder, 'templates')));
  return [
    ...(hasFile('values.yaml') ? [] : [finding('info', 'values.yaml', 'file does not exist')]),
    ...(hasTemplates ? [] : [finding('warning', 'templates/', 'directory does not exist')]),
    ...['templates', 'crds'].filter(hasFile).map((name) => finding('error', `${name}/`, 'not a directory')),
    ...chart.templates
      .filter(({ name }) => !TEMPLATE_NAME.test(name))
      .map(({ name }) => finding('error', name, "a template's name must end in .yaml, .yml, .tpl, .txt or .eta")),
    ...chart.files
      .filter(({ name }) => /^crds\/.*\.(?:ya?ml|json)$/i.test(name))
      .flatMap((file) => lintCrdFile(file, minor)),
    ...lintDependencies(chart),
  ];
}

function lintCrdFile({ name, data }: ChartFile, minor: number): LintFinding[] {
  try {
    return readJsonDocuments(decodeText(data, name), name).flatMap((object) => {
      if (object === null) return [];
      const [apiVersion = '', kind] = [digString(object, 'apiVersion'), digString(object, 'kind')];
      if (apiVersion.startsWith('apiextensions.k8s.io/') && kind === 'CustomResourceDefinition') {
        return lintApi({ apiVersion, kind }, name, minor);
      }
      const message = 'this is not a CustomResourceDefinition of apiextensions.k8s.io';
      return [finding('error', name, message, 'other objects belong in templates/')];
    });
  } catch (error) {
    return [findingFrom(error, name)];
  }
}

function lintDependencies(chart: Chart): LintFinding[] {
  const listed = (chart.metadata.dependencies ?? []).map(({ name }) => name);
  const unlisted = chart.subcharts.map(({ metadata }) => metadata.name).filter((name) => !listed.includes(name));
  return [
    ...findDependencyFaults(chart).map(({ message }) =>
      finding('warning', 'charts/', message, 'run davit dependency update'),
    ),
    ...unlisted.map((name) =>
      finding('error', 'Chart.yaml', `charts/ holds ${name}, which dependencies does not list`),
    ),
  ];
}
