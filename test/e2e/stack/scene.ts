import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { auditedRequests, cluster, davit, freshNamespace, startDavit } from '../../support/cluster.ts';
import { scratch } from '../../support/files.ts';

/** A chart that deploys its value `objects`, whose texts are templates, and a ConfigMap with its value `note`. */
const CHART = {
  'app/Chart.yaml': 'apiVersion: v2\nname: app\nversion: 1.0.0\n',
  'app/templates/all.yaml': `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  note: {{ tpl (.Values.note | default "none" | toString) . | quote }}
{{- range .Values.objects }}
---
{{ tpl . $ }}
{{- end }}
`,
};

export const objects = (...list) => ({
  values: [{ objects: list.map((one) => (one.kind ? JSON.stringify(one) : one)) }],
});
export const object = (kind, name, rest = {}, apiVersion = 'v1') => ({ apiVersion, kind, metadata: { name }, ...rest });
export const pod = (name, image, restartPolicy = 'Never') =>
  object('Pod', name, { spec: { restartPolicy, containers: [{ name: 'main', image }] } });

/** A folder with the chart, and a namespace, in which releases are the default. */
export async function scene({ onTestFinished }, files = {}) {
  const namespace = await freshNamespace('stack');
  const cwd = scratch({ ...CHART, ...files }, onTestFinished);
  const run = (args, options = {}) => davit(args.split(' '), { cwd, ...options });
  return {
    namespace,
    cwd,
    run,
    start: (args) => startDavit(args.split(' '), { cwd }),
    write(releases, head = {}, file = 'davit.yaml') {
      const defaults = { chart: './app', namespace, ...head.defaults };
      mkdirSync(join(cwd, file, '..'), { recursive: true });
      writeFileSync(join(cwd, file), JSON.stringify({ ...head, defaults, releases }, null, 1));
    },
    /** Each release's outcome by name, with the exit code and what went to stderr. */
    async outcomes(args, options?) {
      const { code, stdout, stderr } = await run(`${args} -o json`, options);
      const events = stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const { releases } = events.at(-1);
      if (!releases) throw new Error(stderr);
      return { code, stderr, events, by: Object.fromEntries(releases.map(({ name, outcome }) => [name, outcome])) };
    },
    get: (kind, name, where = namespace) => cluster.get({ apiVersion: 'v1', kind, namespace: where, name }),
    writes: (since?) =>
      auditedRequests(
        (one) =>
          one.write && one.namespace === namespace && /davit/.test(one.userAgent) && one.resource !== 'namespaces',
        { since },
      ),
    async installed(where = namespace) {
      const records = await cluster.list({
        apiVersion: 'v1',
        kind: 'Secret',
        namespace: where,
        labelSelector: 'owner=helm',
      });
      return [...new Set(records.map(({ metadata }) => metadata.labels.name))].sort();
    },
  };
}
