import { gunzipSync, gzipSync } from 'node:zlib';
import { cluster, eventually, helm, startDavit } from '../../support/cluster.ts';
import { faultProxy } from '../../support/fault-proxy.ts';
import { configMap, deployment } from '../../support/objects.ts';
import { release } from '../../support/release.ts';
import { helm3, helm4 } from '../../support/tools.ts';

const HELMS = { helm3, helm4 };

export const neverReady = deployment('stuck', { image: 'sandbox/never-ready' });
export const doomed = deployment('doomed', { image: 'sandbox/crash-loop' });

/** Two ConfigMaps that every version has, and one that is this version's alone. */
export const version = (tag) => [configMap('a', { tag }), configMap('b', { tag }), configMap(`only-${tag}`, { tag })];
export const stateAt = (tag) => ({ a: tag, b: tag, [`only-${tag}`]: tag });

export const isRecord = ({ path, body }) => `${path}${body.subarray(0, 200)}`.includes('sh.helm.release');

/** As `release`, with the means to run Helm, to leave davit running, and to tamper with the records. */
export async function scene(context, options = {}) {
  const app = await release(context, options);
  const { name, namespace } = app;
  const list = (apiVersion, kind, labelSelector?) => cluster.list({ apiVersion, kind, namespace, labelSelector });
  const holder = (number) =>
    cluster.get({ apiVersion: 'v1', kind: 'Secret', namespace, name: `sh.helm.release.v1.${name}.v${number}` });
  const tryHelm = (tool, ...args) => helm(HELMS[tool], [...args, '-n', namespace]);

  /** Runs `davit`, `helm3` or `helm4`, with Helm's words, and expects success. */
  async function by(tool, verb, ...rest) {
    if (tool === 'davit') return app.succeed(verb === 'upgrade' ? 'deploy' : verb, name, ...rest);
    const result = await tryHelm(tool, verb, name, ...rest, ...(verb === 'upgrade' ? ['--install'] : []));
    context.expect(result.code, `${tool} ${verb}: ${result.stderr}`).toBe(0);
    return result;
  }

  function start(args, startOptions?) {
    const running = startDavit([...args, '-n', namespace], startOptions);
    context.onTestFinished(() => void running.child.kill('SIGKILL'));
    return { ...running, says: (text) => eventually(() => running.output.stderr.includes(text)) };
  }

  return {
    ...app,
    list,
    holder,
    by,
    tryHelm,
    start,
    startDeploy: (contents, ...flags) => start(['deploy', name, app.chart(contents), ...flags]),
    upgradeBy: (tool, contents, ...flags) => by(tool, 'upgrade', app.chart(contents), ...flags),
    /** The `tag` of each ConfigMap that has one. */
    async state() {
      const tagged = (await list('v1', 'ConfigMap')).filter(({ data }) => data?.tag);
      return Object.fromEntries(tagged.map(({ metadata, data }) => [metadata.name, data.tag]));
    },
    async numbers() {
      return (await app.records()).map((record) => record.version);
    },
    /** Changes a stored record in place. `encode` makes the stored bytes from its JSON. */
    async rewrite(number, change, encode = gzipSync) {
      const stored = await holder(number);
      const record = JSON.parse(gunzipSync(Buffer.from(atob(stored.data.release), 'base64')).toString());
      change(record);
      stored.metadata.labels.status = record.info.status;
      stored.data.release = btoa(Buffer.from(encode(JSON.stringify(record))).toString('base64'));
      await cluster.replace(stored);
    },
  };
}

/** A fault proxy that closes with the test. `flags` lead davit through it. */
export async function proxied({ onTestFinished }, options = {}) {
  const proxy = await faultProxy(options);
  onTestFinished(() => proxy.close());
  return { ...proxy, flags: ['--kubeconfig', proxy.kubeconfig] };
}
