import { loadChart } from '../../src/chart/load.ts';
import { renderChart } from '../../src/chart/render.ts';
import { readValues } from '../../src/chart/values/read.ts';
import { scratchChart } from '../support/files.ts';
import { run } from '../support/run.ts';
import { helm4 } from '../support/tools.ts';

export const release = { name: 'rel', namespace: 'demo', revision: 1, isUpgrade: false };

export const chartYaml = (name, rest = '', version = '1.0.0') =>
  `apiVersion: v2\nname: ${name}\nversion: ${version}\n${rest}`;

export const helmTemplate = (args, options?) => run(helm4, ['template', ...args], options);

/** Renders a chart named `app` with those files. `options` holds values flags and render input alike. */
export async function renderFiles(files, { values = [], ...options } = {}) {
  const supplied = await readValues({ ...options, values });
  return renderChart(await loadChart(scratchChart(files)), { release, ...options, values: supplied.values });
}

/** The text that `template` gives in such a chart. It goes through the notes, so it need not be YAML. */
export async function evaluate(template, files = {}, options = {}) {
  return (await renderFiles({ ...files, 'templates/NOTES.txt': template }, options)).notes;
}

/** The error that the promise is rejected with. */
export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('it did not fail')),
    (error) => error,
  );
