import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readJsonDocuments } from '../../../src/yaml/read.ts';
import { scratchChart } from '../../support/files.ts';
import { davit } from '../../support/run.ts';

const example = join(import.meta.dirname, '../../../charts-examples/eta-web');

test('the built command renders the example', async () => {
  const { stdout, stderr } = await davit(['render', 'www', example, '--set', 'sites.blog.replicas=3']);
  expect(stderr).toBe('');
  const objects = new Map(
    readJsonDocuments(stdout).map((object) => [`${object.kind}/${object.metadata.name}`, object]),
  );
  expect(objects.size).toBe(6);
  expect(objects.get('ConfigMap/www-shop').data).toEqual({ 'index.html': '<h1>Fish & chips</h1>' });
  expect(objects.get('Deployment/www-blog').spec.replicas).toBe(3);
  expect(objects.get('Service/www-blog').spec.selector).toEqual({
    'app.kubernetes.io/name': 'eta-web',
    'app.kubernetes.io/instance': 'www',
    'app.kubernetes.io/component': 'blog',
  });
});

test("a template has the chart's files and the capabilities", async () => {
  const chart = scratchChart({
    'conf/a.txt': 'one',
    'templates/a.yaml.eta': `file: <%= it.Files.Get('conf/a.txt') %>
glob: <%= Object.keys(it.Files.Glob('conf/*')) %>
config: { <%= it.Files.Glob('conf/*').AsConfig() %> }
batch: <%= it.Capabilities.APIVersions.Has('batch/v1') %>
minor: <%= it.Capabilities.KubeVersion.Minor %>
chart: <%= JSON.parse(JSON.stringify(it.Chart)).Name %>`,
  });
  const { stdout } = await davit(['render', 'r', chart, '--kube-version', '1.34.0']);
  expect(readJsonDocuments(stdout)).toEqual([
    { file: 'one', glob: 'conf/a.txt', config: { 'a.txt': 'one' }, batch: true, minor: 34, chart: 'app' },
  ]);
});

test('invalid output is traced to its template line', async () => {
  const chart = scratchChart({ 'templates/a.yaml.eta': '<% const v = "x: y";\n-%>\nkind: A\nbad: <%= v %>\n' });
  expect((await davit(['render', 'r', chart])).stderr).toContain('app/templates/a.yaml.eta:4');
});
