import { scratchChart } from '../support/files.ts';
import { run } from '../support/run.ts';
import { helm4 } from '../support/tools.ts';

/** What Helm gives for a pipeline, such as `toYaml .`, on each input, in one run. */
export async function askHelm(pipeline, inputs, chart = scratchChart) {
  const folder = chart({
    'inputs.json': JSON.stringify(inputs),
    'templates/out.yaml': `{{ range .Files.Get "inputs.json" | fromJsonArray }}\n#={{ ${pipeline} | b64enc }}{{ end }}`,
  });
  const { stdout, stderr, code } = await run(helm4, ['template', folder]);
  if (code !== 0) throw new Error(stderr);
  return [...stdout.matchAll(/^#=(.*)$/gm)].map(([, encoded]) => Buffer.from(encoded, 'base64').toString());
}
