import { gunzipSync } from 'node:zlib';
import { auditedRequests, auditMark, cluster, davit, eventually, freshNamespace } from './cluster.ts';
import { scratchChart } from './files.ts';

/**
 * A chart's files. A list becomes `templates/0.yaml` and so on; a map names the files. Each content is an object,
 * or text.
 */
function filesOf(contents) {
  const named = Array.isArray(contents)
    ? contents.map((content, index) => [`templates/${index}.yaml`, content])
    : Object.entries(contents);
  return Object.fromEntries(
    named.map(([name, content]) => [
      name,
      typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    ]),
  );
}

/** Drives one release in a fresh namespace through the built command. Pass the test's context. */
export async function release({ expect, onTestFinished }, { name = 'app', namespace: given = undefined } = {}) {
  const namespace = given ?? (await freshNamespace());
  const chart = (contents) =>
    typeof contents === 'string' ? contents : scratchChart(filesOf(contents), onTestFinished);
  const run = async (...args) => {
    const result = await davit([...args, '-n', namespace]);
    return { ...result, output: result.stdout + result.stderr };
  };
  const succeed = async (...args) => {
    const result = await run(...args);
    expect(result.code, result.output).toBe(0);
    return result;
  };
  const refOf = ({ apiVersion, kind, metadata }) => ({
    apiVersion,
    kind,
    name: metadata.name,
    namespace: metadata.namespace ?? namespace,
  });

  /** What davit wrote in the namespace while `action` ran. */
  async function writesDuring(action) {
    const since = auditMark();
    const result = await action();
    const isOwn = (request) =>
      request.write &&
      request.namespace === namespace &&
      request.userAgent?.startsWith('davit') &&
      !request.subresource;
    return { result, writes: await auditedRequests(isOwn, { since }) };
  }

  return {
    name,
    namespace,
    chart,
    run,
    succeed,
    writesDuring,
    deploy: (contents, ...flags) => succeed('deploy', name, chart(contents), ...flags),
    tryDeploy: (contents, ...flags) => run('deploy', name, chart(contents), ...flags),
    tryPlan: (contents, ...flags) => run('plan', name, chart(contents), ...flags),
    /** The plan as JSON. */
    plan: async (contents, ...flags) =>
      JSON.parse((await succeed('plan', name, chart(contents), '-o', 'json', ...flags)).stdout),
    uninstall: (...flags) => succeed('uninstall', name, ...flags),

    /** Expects the deploy to fail before any write, and gives its error output. */
    async refused(contents, ...flags) {
      const { result, writes } = await writesDuring(() => run('deploy', name, chart(contents), ...flags));
      expect(result.code, result.output).toBe(1);
      expect(writes).toEqual([]);
      return result.stderr;
    },

    /** The live form of an object of the chart. */
    live: (object) => cluster.get(refOf(object)),
    /** Writes an object as someone else would, waiting for its kind to be served. */
    place: (object, fieldManager = 'someone') =>
      eventually(() =>
        cluster.apply({ ...object, metadata: { namespace, ...object.metadata } }, { fieldManager }).catch((error) => {
          if (error.status !== 404) throw error;
        }),
      ),
    /** A strategic merge patch, as `kubectl edit` sends it. */
    edit: (object, patch, options = {}) =>
      cluster.patch(refOf(object), 'strategic', patch, { fieldManager: 'kubectl-edit', ...options }),
    remove: (object) => cluster.delete(refOf(object)),

    /** The stored records, oldest first. */
    async records() {
      const holders = await cluster.list({
        apiVersion: 'v1',
        kind: 'Secret',
        namespace,
        labelSelector: `owner=helm,name=${name}`,
      });
      const decode = ({ data }) => JSON.parse(gunzipSync(Buffer.from(atob(data.release), 'base64')).toString());
      return holders.map(decode).sort((a, b) => a.version - b.version);
    },
    async statuses() {
      return (await this.records()).map(({ info }) => info.status);
    },
  };
}

/** `create ConfigMap a`, for each change of a plan. */
export const actionsOf = ({ changes }) => changes.map(({ action, kind, name }) => `${action} ${kind} ${name}`).sort();

export const containerOf = (workload) => workload.spec.template.spec.containers[0];
