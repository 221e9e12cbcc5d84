import { expect, test } from 'vitest';
import { stuckPods } from '../../src/readiness/stuck-pods.ts';
import { condition, pod, workload } from './objects.ts';

const member = (ordinal, revision, ready, metadata) =>
  pod(
    `db-${ordinal}`,
    { conditions: [condition('Ready', ready ? 'True' : 'False')] },
    { labels: { 'controller-revision-hash': revision }, ...metadata },
  );
const set = (spec, status) => workload('StatefulSet', { updateRevision: 'new', ...status }, spec);
const broken = member(1, 'old', false);

test.each([
  ['an unready outdated pod', set(), [member(0, 'old', true), broken], ['db-1']],
  ['several, lowest first', set(), [member(10, 'old', false), member(2, 'old', false)], ['db-2', 'db-10']],
  ['not while an updated pod starts', set(), [broken, member(2, 'new', false)], []],
  ['not while a pod is being replaced', set(), [broken, member(2, 'old', true, { deletionTimestamp: 'now' })], []],
  ['not below the partition', set({ updateStrategy: { rollingUpdate: { partition: 2 } } }), [broken], []],
  ['not with OnDelete', set({ updateStrategy: { type: 'OnDelete' } }), [broken], []],
  ['not before the change is seen', set({}, { observedGeneration: 1 }), [broken], []],
  ['not another’s pod', set(), [member(1, 'old', false, { ownerReferences: [] })], []],
])('%s', (_, statefulSet, pods, names) => {
  expect(stuckPods(statefulSet, pods).map(({ metadata }) => metadata.name)).toEqual(names);
});
