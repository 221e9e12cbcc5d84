import fc from 'fast-check';
import { expect, test } from 'vitest';
import { podAt } from '../../../src/sandbox/nodes/pod.ts';
import { podStatus } from '../../../src/sandbox/nodes/pod-status.ts';

const named = (prefix, images) =>
  images.map((image, index) => ({ name: `${prefix}${index}`, ...(typeof image === 'string' ? { image } : image) }));
const podOf = ({ main = ['web'], init = [], policy = 'Always' }) => ({
  apiVersion: 'v1',
  kind: 'Pod',
  metadata: { name: 'app' },
  spec: { restartPolicy: policy, containers: named('main', main), initContainers: named('init', init) },
});

/** `PHASE [ready]: STATE[*RESTARTS]...`, init containers first. */
function summary(spec, ms) {
  const pod = podOf(spec);
  const { phase, conditions, initContainerStatuses, containerStatuses } = podStatus(pod, podAt(pod, 0, ms), ms);
  const ready = conditions.find(({ type }) => type === 'Ready').status === 'True' ? ' ready' : '';
  const states = [...initContainerStatuses, ...containerStatuses].map(
    ({ state, restartCount }) =>
      `${(state.waiting ?? state.terminated)?.reason ?? 'running'}${restartCount ? `*${restartCount}` : ''}`,
  );
  return `${phase}${ready}: ${states.join(' ')}`;
}

const sidecar = { image: 'proxy', restartPolicy: 'Always' };

test.each([
  [{}, 0, 'Running ready: running'],
  [{ main: ['my-sandbox/crash-loop', 'sandbox/crash-looper'] }, 0, 'Running ready: running running'],
  [{ main: ['docker.io/sandbox/crash-loop:v1.2'] }, 3500, 'Running: CrashLoopBackOff*3'],
  [{ main: ['sandbox/crash-loop'], policy: 'Never' }, 0, 'Failed: Error'],
  [{ main: ['sandbox/crash-loop'], policy: 'OnFailure' }, 1000, 'Running: CrashLoopBackOff*1'],
  [{ main: ['sandbox/restarts:2'] }, 1999, 'Running: CrashLoopBackOff*1'],
  [{ main: ['sandbox/restarts:2'] }, 9000, 'Running ready: running*2'],
  [{ main: ['sandbox/restarts:2'], policy: 'OnFailure' }, 2000, 'Succeeded: Completed*2'],
  [{ main: ['sandbox/pull-error'] }, 0, 'Pending: ErrImagePull'],
  [{ main: ['sandbox/pull-error', 'web'] }, 1000, 'Pending: ImagePullBackOff running'],
  [{ main: ['sandbox/slow-start:1.5'] }, 1499, 'Running: running'],
  [{ main: ['sandbox/slow-start:1.5'] }, 1500, 'Running ready: running'],
  [{ main: ['sandbox/slow-start:2'], policy: 'Never' }, 0, 'Running ready: running'],
  [{ main: ['sandbox/slow-start:2'], policy: 'Never' }, 2000, 'Succeeded: Completed'],
  [{ main: ['sandbox/never-ready'] }, 1e9, 'Running: running'],
  [{ init: ['sandbox/slow-start:1', 'sandbox/slow-start:1'] }, 1500, 'Pending: Completed running PodInitializing'],
  [{ init: ['sandbox/slow-start:1', 'sandbox/slow-start:1'] }, 2000, 'Running ready: Completed Completed running'],
  [{ init: ['sandbox/crash-loop'] }, 2000, 'Pending: CrashLoopBackOff*2 PodInitializing'],
  [{ init: ['sandbox/crash-loop'], policy: 'Never' }, 0, 'Failed: Error PodInitializing'],
  [{ init: [sidecar] }, 0, 'Running ready: running running'],
  [{ init: [sidecar], policy: 'Never' }, 0, 'Succeeded: Completed Completed'],
])('%j after %i ms is %s', (spec, ms, expected) => {
  expect(summary(spec, ms)).toBe(expected);
});

test('a pod stays as it is until the time that it names for its next change', () => {
  const image = fc.constantFrom(
    'web',
    ...['crash-loop', 'pull-error', 'slow-start:2', 'restarts:3', 'never-ready'].map((name) => `sandbox/${name}`),
  );
  const spec = fc.record({
    main: fc.array(image, { minLength: 1, maxLength: 3 }),
    init: fc.array(image, { maxLength: 2 }),
    policy: fc.constantFrom('Always', 'OnFailure', 'Never'),
  });
  const holds = fc.property(spec, fc.nat(15_000), (spec, now) => {
    const { changesAt } = podAt(podOf(spec), 0, now);
    expect(changesAt).toBeGreaterThan(now);
    expect(summary(spec, Math.min(changesAt - 1, 1e9))).toBe(summary(spec, now));
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
});
