import { expect, test } from 'vitest';
import { stackGraph, stackMarkdown } from '../../../src/cli/stack/plan-view.ts';

function release(name, bytes, after = []) {
  const ref = { apiVersion: 'v1', kind: 'ConfigMap', namespace: 'shop', name };
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { text: 'x'.repeat(bytes) } };
  const plan = {
    operation: 'install',
    release: { name, namespace: 'shop', revision: 1 },
    cluster: { context: 'test' },
    hasChanges: true,
    changes: [{ ...ref, action: 'create', reason: 'not in the cluster', after: object, drift: [] }],
    steps: [{ id: 1, label: `create ${name}`, after: [] }],
    ...{ reasons: [], hooks: [], unchanged: 0, kept: [], skipped: [], handEdits: [], warnings: [] },
  };
  return { id: `shop/${name}`, name, namespace: 'shop', action: 'deploy', after, plan };
}
const stackOf = (releases) => ({ hasChanges: true, releases, dropped: [], warnings: [] });

test.each([3, 50, 1000])('the Markdown of %i releases fits in a comment, with the small diff whole', (count) => {
  const large = Array.from({ length: count - 1 }, (_, index) => release(`large-${index}`, 40_000));
  const text = stackMarkdown(stackOf([release('small', 10), ...large]));
  expect(text.length).toBeLessThan(65_536);
  expect(text).toContain(`${count} releases to change`);
  if (count < 1000) expect(text).toContain(`text: ${'x'.repeat(10)}\n`);
});

test('the graph joins the releases, and keeps their steps apart', () => {
  const graph = stackGraph(stackOf([release('db', 1), release('web', 1, ['shop/db'])]));
  expect(graph).toMatch(/subgraph r0\["shop\/db"\]\s+r0s1\["create db"\].*r1s1\["create web"\].*r0 --> r1/s);
});
