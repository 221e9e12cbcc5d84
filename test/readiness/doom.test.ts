import { expect, test } from 'vitest';
import { DoomJudge } from '../../src/readiness/doom.ts';
import { PATIENCE } from '../../src/readiness/limits.ts';
import { Peers } from '../../src/readiness/peers.ts';
import { pod, workload } from './objects.ts';

const waits = (reason, restartCount = 0) => ({ restartCount, state: { waiting: { reason } } });
const crashed = (restarts) => waits('CrashLoopBackOff', restarts);
const running = (restartCount) => ({ restartCount, state: { running: {} } });

/** A function that shows a workload's one container to its judge, at a time, and gives the doom's message. */
function awaited(peers = new Peers(), { kind = 'Deployment', failuresAllowed, created = 2000, field } = {}) {
  const look = (container, now = 0) => {
    const status = { [field ?? 'containerStatuses']: [{ name: 'app', ...container }] };
    const pods = [pod('web-1', status, { creationTimestamp: new Date(created).toISOString() })];
    return judge.judge(workload(kind), pods, now)?.message;
  };
  const judge = new DoomJudge(look, { since: 1000, failuresAllowed, patience: PATIENCE, peers });
  peers.join(look);
  return look;
}

test.each(['containerStatuses', 'initContainerStatuses'])('a crash after three restarts is a loop, in %s', (field) => {
  const app = awaited(undefined, { field });
  expect(app(crashed(2))).toBeUndefined();
  expect(app(running(3))).toBeUndefined();
  expect(app(crashed(3))).toBe('pod web-1, container app: CrashLoopBackOff (restarts: 3)');
});

test('restarts from before the deploy do not count', () => {
  const app = awaited(undefined, { created: 0 });
  expect(app(crashed(40))).toBeUndefined();
  expect(app(crashed(42))).toBeUndefined();
  expect(app(crashed(43))).toBeDefined();
});

test('restarts count from when the other workloads are ready', () => {
  const peers = new Peers();
  const [app, worker, database] = [awaited(peers), awaited(peers), awaited(peers)];
  expect([app(crashed(5)), worker(crashed(5)), database(crashed(1))].filter(Boolean)).toEqual([]);
  peers.leave(database, true);
  expect([app(crashed(5)), worker(crashed(7)), app(crashed(8))].filter(Boolean)).toEqual([]);
  expect(worker(crashed(8))).toBeDefined();
});

test('two crash loops do not excuse each other, also when they take turns', () => {
  const peers = new Peers();
  const [one, other] = [awaited(peers), awaited(peers)];
  expect(one(running(3))).toBeUndefined();
  expect(other(crashed(3))).toBeDefined();
});

test.each([0, 5])('%i failures are allowed, and no more', (failuresAllowed) => {
  const app = awaited(undefined, { failuresAllowed });
  expect(app(crashed(failuresAllowed))).toBeUndefined();
  expect(app(running(failuresAllowed + 1))).toBeDefined();
});

test('a Job’s restarts are left to its backoffLimit', () => {
  expect(awaited(undefined, { kind: 'Job' })(crashed(5))).toBeUndefined();
});

test('a failed pull is borne for 20 s, whatever else starts; an invalid name not at all', () => {
  const peers = new Peers();
  const [app, other] = [awaited(peers), awaited(peers)];
  expect(app(waits('ErrImagePull'), 1000)).toBeUndefined();
  expect(app(waits('ImagePullBackOff'), 20_999)).toBeUndefined();
  expect(app(waits('ErrImagePull'), 21_000)).toContain('ErrImagePull');
  expect(other(waits('InvalidImageName'))).toContain('InvalidImageName');
});

test('a missing Secret is borne for 30 s, and while its maker may be starting', () => {
  const peers = new Peers();
  const [app, operator] = [awaited(peers), awaited(peers)];
  const missing = waits('CreateContainerConfigError');
  expect([app(missing, 0), app(missing, 90_000)].filter(Boolean)).toEqual([]);
  peers.leave(operator, true);
  expect(app(missing, peers.lastArrivalAt + 29_000)).toBeUndefined();
  expect(app(missing, peers.lastArrivalAt + 31_000)).toContain('CreateContainerConfigError');
});
