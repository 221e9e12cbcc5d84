import { join } from 'node:path';
import { valueFromJson } from '../../src/base/value-json.ts';
import { TemplateSet } from '../../src/template/template-set.ts';
import { scratch } from '../support/files.ts';
import { run } from '../support/run.ts';
import { helm4 } from '../support/tools.ts';

/** The dot of every case. */
export const DATA = {
  s: 'text',
  empty: '',
  n: 3,
  big: 1234567,
  half: 0.5,
  t: true,
  f: false,
  list: ['a', 'b', 'c'],
  holes: [null, 1],
  none: [],
  map: { b: 2, a: 1, é: 3, Z: 4 },
  deep: { er: { est: 'x' } },
};

/** Runs the text as `tpl` would, which keeps each case's definitions to itself. */
export function render(text, data = DATA) {
  return new TemplateSet().findFunction('tpl').call(text, valueFromJson(data, 'float64'));
}

/** The output, or undefined for a template error. */
export function tryRender(text) {
  try {
    return render(text);
  } catch (error) {
    if (error.code !== 'template') throw error;
    return undefined;
  }
}

function chartOf(texts, folder = '.') {
  return {
    [`${folder}/Chart.yaml`]: 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
    [`${folder}/values.yaml`]: JSON.stringify({
      data: DATA,
      texts: texts.map((text) => Buffer.from(text).toString('base64')),
    }),
    [`${folder}/templates/out.yaml`]:
      '{{ range .Values.texts }}#={{ tpl (b64dec .) (deepCopy $.Values.data) | b64enc }}\n{{ end }}',
  };
}

/** Helm's output for each text, from one run. All must succeed. */
export async function helmOutputs(texts) {
  const { code, stdout, stderr } = await run(helm4, ['template', scratch(chartOf(texts))]);
  if (code !== 0) throw new Error(stderr);
  return [...stdout.matchAll(/^#=(.*)$/gm)].map(([, encoded]) => Buffer.from(encoded, 'base64'));
}

/** The texts that Helm runs without an error. `helm lint` takes many charts and goes on after a failure. */
export async function acceptedByHelm(texts) {
  const folder = scratch(Object.assign({}, ...texts.map((text, at) => chartOf([text], `c${at}`))));
  const { stdout } = await run(helm4, ['lint', ...texts.map((_, at) => join(folder, `c${at}`))]);
  const reports = stdout.split('==> Linting ').slice(1);
  if (reports.length !== texts.length) throw new Error(stdout);
  return texts.filter((_, at) => !reports[at].includes('[ERROR]'));
}
