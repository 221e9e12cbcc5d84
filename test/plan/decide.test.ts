import { expect, test } from 'vitest';
import { decide } from '../../src/plan/decide.ts';

const [absent, terminating, same, failed, differs] = ['absent', 'terminating', 'same', 'failed', 'differs'].map(
  (state) => ({ state }),
);
const immutable = { state: 'immutable', fields: ['spec.selector'] };
const unknown = { state: 'unknown', because: 'a webhook is down' };

const JOB = { nature: 'run', deleteOn: ['before-creation-if-immutable'] };
const HOOK = { role: 'hook', deleteOn: ['before-creation'] };

/** What was seen, what is special about the object or the run, and the action with what follows it. */
const table = [
  ['creates what is missing', absent, {}, 'create track'],
  ['leaves a match alone', same, {}, 'skip'],
  ['tracks a match after a failed revision', same, { lastFailed: true }, 'skip track'],
  ['updates what differs', differs, {}, 'update track'],
  ['applies what it cannot check', unknown, {}, 'apply track'],
  ['waits out a deletion', terminating, {}, 'recreate track'],
  ['never deletes unasked', immutable, {}, 'refuse'],
  ['recreates on request', immutable, { recreateImmutable: true }, 'recreate track'],
  ['recreates a Job', immutable, JOB, 'recreate track'],
  ['does not delete on a guess', unknown, JOB, 'apply track'],
  ['runs a failed Job again', failed, { ...JOB, lastFailed: true }, 'recreate track'],
  ['tracks a failed Pod that it may not recreate', failed, { nature: 'run', lastFailed: true }, 'skip track'],
  ['does not run a version twice', absent, { ...JOB, hasRun: true, lastFailed: true }, 'skip'],
  ['recreates by policy, even a match', same, { deleteOn: ['before-creation'] }, 'recreate track'],
  ['recreates a hook', same, HOOK, 'recreate track'],
  ['applies over a hook without that policy', differs, { role: 'hook' }, 'update track'],
  [
    'replaces a hook that was to be gone',
    immutable,
    { role: 'hook', deleteOn: ['succeeded'] },
    'recreate track on-success',
  ],
  ['does not replace one that was to stay', immutable, { role: 'hook', deleteOn: ['failed'] }, 'refuse on-failure'],
  ['runs a hook Job that was left behind', same, { role: 'hook', nature: 'run' }, 'recreate track'],
  [
    'never deletes a CRD by policy',
    differs,
    { ...HOOK, nature: 'definition', deleteOn: ['before-creation', 'succeeded'] },
    'update track',
  ],
  ['updates a kept hook in place', differs, { ...HOOK, forbids: ['delete'] }, 'update track'],
  ['recreates a kept hook only if it must', immutable, { ...HOOK, forbids: ['delete'] }, 'recreate track'],
  ['does not recreate what the chart keeps', immutable, { recreateImmutable: true, forbids: ['delete'] }, 'refuse'],
  ['does not recreate what the live copy keeps', immutable, { recreateImmutable: true, keptLive: true }, 'refuse'],
  ["does not recreate an injection's target", immutable, { role: 'injection', recreateImmutable: true }, 'refuse'],
  ['obeys skip-create', absent, { forbids: ['create'] }, 'skip'],
  ['obeys skip-update', differs, { forbids: ['update'] }, 'skip'],
  ['obeys skip-update when it cannot check', unknown, { forbids: ['update'] }, 'skip'],
  ['obeys skip-recreate over a delete policy', immutable, { ...JOB, forbids: ['recreate'] }, 'skip'],
  ['updates where it may not recreate', differs, { ...HOOK, forbids: ['recreate'] }, 'update track'],
  ['does not track a non-blocking object', differs, { nonBlocking: true, lastFailed: true }, 'update'],
  ['cleans up by policy', absent, { deleteOn: ['succeeded', 'failed'] }, 'create track on-success on-failure'],
  ['cleans up after a failure alone', absent, { deleteOn: ['failed'] }, 'create track on-failure'],
  ['does not clean up what the chart keeps', absent, { deleteOn: ['succeeded'], forbids: ['delete'] }, 'create track'],
  ['does not clean up what the live copy keeps', differs, { deleteOn: ['failed'], keptLive: true }, 'update track'],
];

test.each(table)('%s', (_, seen, given, expected) => {
  const {
    role = 'object',
    nature = 'other',
    deleteOn = [],
    forbids = [],
    nonBlocking,
    keptLive,
    hasRun,
    ...circumstances
  } = given;
  const decision = decide(
    seen,
    { role, nature, keptLive, hasRun, policy: { deleteOn, forbids, tracking: { nonBlocking } } },
    circumstances,
  );
  const follows = [
    decision.track && 'track',
    decision.deleteOnSuccess && 'on-success',
    decision.deleteOnFailure && 'on-failure',
  ];
  expect([decision.action, ...follows.filter(Boolean)].join(' ')).toBe(expected);
});

test('a refusal names the field, and an unchecked apply its reason', () => {
  const subject = { role: 'object', nature: 'other', policy: { deleteOn: [], forbids: [], tracking: {} } };
  expect([immutable, unknown].map((seen) => decide(seen, subject, {}).reason)).toEqual([
    'spec.selector cannot change in place',
    'a webhook is down',
  ]);
});
