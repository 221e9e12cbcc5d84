import { medians, takeTurns } from './measure.mjs';
import { progress } from './report.mjs';

/** In the order that they run. The plan is of the small change that follows it. */
export const OPERATIONS = [
  { name: 'install', always: true, args: (tool, { chart }) => [...tool.deploy, 'rel', ...chart] },
  { name: 'no-change', args: (tool, { chart }) => [...tool.deploy, 'rel', ...chart] },
  { name: 'plan', args: (tool, { chart, change }) => [...tool.plan, 'rel', ...chart, ...change] },
  { name: 'small-change', args: (tool, { chart, change }) => [...tool.deploy, 'rel', ...chart, ...change] },
  { name: 'uninstall', always: true, args: (tool) => [...tool.uninstall, 'rel'] },
];

/** Each tool takes the workload from install to uninstall, in turns. Gives medians by operation, then by tool. */
export async function timeLifeCycles(bed, { tools, workload, link, operations, repeats }) {
  const results = await takeTurns(tools, repeats, async (tool) => {
    const namespace = await bed.freshNamespace();
    const samples = {};
    for (const { name, args } of OPERATIONS.filter((one) => one.always || operations.includes(one))) {
      samples[name] = await bed.run([...args(tool, workload), '-n', namespace], link);
    }
    await bed.settle(namespace);
    const summary = Object.entries(samples).map(([name, { ms }]) => `${name} ${ms.toFixed(0)}`);
    progress(`${workload.name}, ${link.name}, ${tool.name}: ${summary.join(', ')} ms`);
    return samples;
  });
  const byTool = ({ name }) =>
    Object.fromEntries(tools.map((tool) => [tool.name, medians(results[tool.name].map((turn) => turn[name]))]));
  return Object.fromEntries(operations.map((operation) => [operation.name, byTool(operation)]));
}
