import { describe, test } from 'vitest';
import { davit, helm } from '../../support/cluster.ts';
import { release } from '../../support/release.ts';
import { helm3, helm4 } from '../../support/tools.ts';

const chartFiles = {
  'Chart.yaml': `apiVersion: v2
name: app
version: 1.0.0
appVersion: "2"
annotations: {b: x, a: z}
dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}, {name: sub, alias: other, version: 1.0.0}]`,
  'charts/sub/Chart.yaml': 'apiVersion: v2\nname: sub\nversion: 1.0.0',
  'charts/sub/values.yaml': 'z: 1',
  'values.yaml': `a: 1\nbig: 12345678\nhuge: 1e30\nm: {x10: 0.5, x9: "yes", gone: null}\nlong: ${'word '.repeat(30)}\ntext: "a\\nb\\n"`,
  'templates/NOTES.txt': '\nhello <you>\n\n',
  'templates/a.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {q: "{{ .Values.q }}"}\n',
  'templates/t.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: t, annotations: {helm.sh/hook: test}}\n',
};

const QUERIES = [
  'list',
  'list -o json',
  'list -o yaml -l team=shop',
  'list --no-headers --deployed --time-format 2006-01-02T15:04:05.000Z0700',
  'list --superseded -q -o json',
  'history app',
  'history app -o json',
  'history app -o yaml --max 1',
  'get values app',
  'get values app --revision 1',
  'get values app --all -o json',
  'get values app --all -o yaml',
  'get manifest app --revision 1',
  'get notes app',
  'get hooks app',
  'get metadata app',
  'get metadata app -o json',
  'get metadata app -o yaml --revision 1',
  'get all app',
];

const makers = [
  ['davit', helm4, (args) => davit(args.map((word) => (word === 'upgrade' ? 'deploy' : word)))],
  ['Helm 4', helm4, (args) => helm(helm4, args[0] === 'upgrade' ? [...args, '--install'] : args)],
  [
    'Helm 3',
    helm3 && helm4,
    (args) => helm(helm3, args[0] === 'upgrade' ? [...args, '--install'] : args, { env: { TZ: 'Asia/Kolkata' } }),
  ],
];

describe.concurrent('prints what Helm 4 prints', () => {
  for (const [maker, isAtHand, make] of makers) {
    test.skipIf(!isAtHand)(`of a release made by ${maker}`, async (context) => {
      const { expect } = context;
      const { namespace, chart } = await release(context);
      const folder = chart(chartFiles);
      const changes = ['--set', 'a=null,q=<&>,m.x9=7', '--labels', 'team=shop'];
      for (const args of [
        ['upgrade', 'app', folder],
        ['upgrade', 'app', folder, ...changes],
        ['test', 'app'],
      ]) {
        const made = await make([...args, '-n', namespace]);
        expect(made.code, made.stderr).toBe(0);
      }
      const askBoth = async (query) => {
        const [args, options] = [[...query.split(' '), '-n', namespace], { env: { TZ: 'Europe/Berlin' } }];
        const [ours, theirs] = await Promise.all([davit(args, options), helm(helm4, args, options)]);
        expect([ours.code, theirs.code], ours.stderr + theirs.stderr).toEqual([0, 0]);
        expect(ours.stderr).toContain(`namespace ${namespace}`);
        return [ours.stdout, theirs.stdout];
      };

      // The bytes of each form are compared once; Helm 3's records differ only in their times and apply method.
      for (const query of maker === 'Helm 3'
        ? QUERIES.filter((text) => /^(list|history)|metadata|get all/.test(text))
        : QUERIES) {
        const [ours, theirs] = await askBoth(query);
        expect.soft(ours, query).toBe(theirs);
      }
      const [{ objects, ...ours }, theirs] = (await askBoth('status app -o json')).map((text) => JSON.parse(text));
      expect(ours).toEqual(theirs);
      expect(objects).toMatchObject([{ name: 'a', state: 'ready', drift: [] }]);
    });
  }
});
