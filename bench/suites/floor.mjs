import { execFileSync } from 'node:child_process';
import { loadAll } from 'js-yaml';
import { median, takeTurns } from '../measure.mjs';
import { printTable, seconds } from '../report.mjs';
import { davitCommand } from '../tools.mjs';
import { generated } from '../workloads.mjs';

/** What the API server itself takes for the 500 objects: no rendering, no order, no record and no waiting. */
export async function floorSuite({ testBed, links, repeats, env }) {
  const bed = await testBed();
  const [program, ...args] = [...davitCommand, 'render', 'rel', ...generated(500).chart];
  const objects = loadAll(execFileSync(program, args, { env, encoding: 'utf8' })).filter(Boolean);

  const results = await takeTurns(links, repeats, async (link) => {
    const namespace = await bed.freshNamespace();
    const started = performance.now();
    const client = bed.connect(link);
    await Promise.all(objects.map((object) => client.apply(object, namespace)));
    const ms = performance.now() - started;
    client.close();
    await bed.admin.deleteAll(`/apis/apps/v1/namespaces/${namespace}/deployments`);
    await bed.settle(namespace);
    return ms;
  });
  printTable(
    `The floor: ${objects.length} objects sent raw, 64 at a time`,
    ['link', 's'],
    links.map(({ name }) => [name, seconds(median(results[name]))]),
  );
}
