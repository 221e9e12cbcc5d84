import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { TOOLS } from '../scripts/test-tools.mjs';

function real(name, change) {
  const folder = TOOLS.realCharts.path;
  const required = join(folder, 'values', name, 'required.yaml');
  const chart = [join(folder, `${name}.tgz`), ...(existsSync(required) ? ['-f', required] : [])];
  return { name, isPresent: Boolean(folder), chart, change: ['--set', change] };
}

export function generated(objects) {
  const chart = [join(import.meta.dirname, 'generated-chart'), '--set', `objects=${objects}`];
  return { name: `${objects}-objects`, isPresent: true, chart, change: ['--set', 'note=second'] };
}

/** `chart` is the chart with its values. `change` alters one object. */
export const WORKLOADS = [
  real('podinfo', 'ui.message=changed'),
  real('argo-cd', 'server.podAnnotations.note=changed'),
  real('kube-prometheus-stack', 'prometheusOperator.podAnnotations.note=changed'),
  generated(500),
];
