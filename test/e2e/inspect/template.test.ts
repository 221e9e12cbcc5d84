import { describe, test } from 'vitest';
import { helm } from '../../support/cluster.ts';
import { configMap, hook } from '../../support/objects.ts';
import { release } from '../../support/release.ts';
import { helm4 } from '../../support/tools.ts';

async function deployed(context) {
  const app = await release(context);
  const chart = {
    'values.yaml': 'image: {tag: one}',
    'templates/a.yaml': configMap('a'),
    'templates/t.yaml': hook(configMap('t'), 'test'),
    'templates/NOTES.txt': 'hello',
  };
  await app.deploy(chart, '--set', 'image.tag=two,big=12345678', '--labels', 'team=shop');
  return app;
}

describe.concurrent('get all --template', () => {
  test('prints fields of the release, and names one that is misspelt', async (context) => {
    const app = await deployed(context);
    const fields = [
      'Name',
      'Version',
      'Info.Status',
      'Chart.Metadata.Version',
      'Chart.Values.image.tag',
      'Config.image.tag',
    ];
    const template = fields.map((field) => `{{.Release.${field}}}`).join(' ');
    context
      .expect((await app.succeed('get', 'all', 'app', '--template', template)).stdout)
      .toBe('app 1 deployed 1.0.0 one two');
    context.expect(await app.run('get', 'all', 'app', '--template', '{{.Release.Nmae}}')).toMatchObject({
      code: 1,
      stdout: '',
      stderr: context.expect.stringMatching(/field Nmae.*\n +at --template:1:3/),
    });
  });

  test.skipIf(!helm4)('prints what Helm 4 prints', async (context) => {
    const app = await deployed(context);
    const template = `{{with .Release}}{{.Namespace}} {{.Labels}} {{.Config}} {{.Chart.Name}} {{.ApplyMethod}} {{.Manifest}}
      {{with .Info}}{{.LastDeployed.UTC}} {{.Deleted}} {{.Description}} {{.Notes}} {{eq .Status "deployed"}}{{end}}
      {{range .Hooks}}{{.Name}} {{.Path}} {{.Events}} {{.Weight}} {{.LastRun}}{{end}}{{end}}`;
    const args = ['get', 'all', 'app', '--template', template];
    const [ours, theirs] = await Promise.all([app.succeed(...args), helm(helm4, [...args, '-n', app.namespace])]);
    context.expect(ours.stdout).toBe(theirs.stdout);
  });
});
