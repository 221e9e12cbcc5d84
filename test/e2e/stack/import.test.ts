import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { helm, startInCluster } from '../../support/cluster.ts';
import { writeFiles } from '../../support/files.ts';
import { helm4, helmfile } from '../../support/tools.ts';
import { scene } from './scene.ts';

const FILES = {
  'app/templates/size.yaml': `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-size}
data: {size: "{{ dig "a.b" "size" 0 .Values.AsMap }} {{ .Values.list }}", file: {{ .Files.Get "conf/a.txt" | quote }} }`,
  'app/conf/a.txt': 'text',
  'parent/Chart.yaml': 'apiVersion: v2\nname: parent\nversion: 2.0.0\n',
  'parent/charts/sub/Chart.yaml': 'apiVersion: v2\nname: sub\nversion: 1.0.0\n',
  'parent/charts/sub/templates/a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: sub}\n',
  'big.yaml': 'a.b: {size: 20000000}\nnote: "yes"\n',
};

describe.concurrent('davit import', () => {
  test.for(['davit', 'helm'])('gives a file that plans empty, for releases of %s', async (tool, context) => {
    context.skip(tool === 'helm' && !helm4);
    const { run, cwd, namespace } = await scene(context, FILES);
    const deploy = (args) =>
      tool === 'helm'
        ? helm(helm4, `install ${args} -n ${namespace}`.split(' '), { cwd })
        : run(`deploy ${args} -n ${namespace}`);
    await Promise.all([
      deploy('one ./app --set a\\.b.size=10000000 --labels team=shop'),
      deploy('two ./app -f big.yaml'),
      deploy('with-sub ./parent'),
    ]);

    const imported = await run(`import -n ${namespace} --file out/davit.yaml`);
    expect(imported.stdout).toMatch(
      /with-sub: its record lacks the subcharts of parent 2.0.0.*does not say where its chart came from/s,
    );
    expect(statSync(join(cwd, 'out/values/one.yaml')).mode & 0o777).toBe(0o600);
    expect(await run('plan --exit-code --file out/davit.yaml -l name!=with-sub')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('No changes: 2 releases'),
    });

    expect((await run(`import -n ${namespace} --file out/second.yaml`)).stderr).toMatch(
      /nothing was imported: .* exists/,
    );
    expect(() => readFileSync(join(cwd, 'out/second.yaml'))).toThrow();
  });

  test.skipIf(!helmfile || !helm4)('gives a file that plans empty, for what helmfile has synced', async (context) => {
    const text = `namespace: {{ns}}
releases:
- {name: db, chart: ./app, values: [big.yaml, {note: inline}]}
- name: web
  chart: ./app
  needs: [db]
  set: [{name: note, value: "a,b"}, {name: list, values: [1, x]}, {name: a\\.b.size, value: 10000000}]
`;
    const { run, cwd, namespace } = await scene(context, FILES);
    writeFiles(cwd, { 'helmfile.yaml': text.replace('{{ns}}', namespace) });
    const synced = await startInCluster(helmfile, ['sync', '--helm-binary', helm4], {
      cwd,
      env: { HELMFILE_CACHE_HOME: cwd },
    }).done;
    expect(synced).toMatchObject({ code: 0 });
    await run('import helmfile.yaml');
    expect(await run('plan --exit-code')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('No changes: 2 releases'),
    });
  });
});
