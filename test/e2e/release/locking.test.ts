import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { describe, test, vi } from 'vitest';
import { once as onlyOnce } from '../../../src/base/collections.ts';
import { clusterEnv, eventually } from '../../support/cluster.ts';
import { configMap, deployment, withPolicy } from '../../support/objects.ts';
import { davitBin } from '../../support/run.ts';
import { helm4 } from '../../support/tools.ts';
import { isRecord, neverReady, proxied, scene, stateAt, version } from './scene.ts';

// Most of these wait for a lock to expire.
vi.setConfig({ maxConcurrency: 20 });

/** As `version`, with an object that is written only after the others. */
const tagged = (tag) => [...version(tag), withPolicy(configMap('last', { tag }), { weight: 1 })];

/** A deploy that holds the lock until it is stopped. */
async function startHolder(app, ...flags) {
  const holder = app.startDeploy([...version('2'), neverReady], ...flags);
  await eventually(async () => (await app.live(neverReady)) && (await app.state())['only-2']);
  return holder;
}

async function installed(context) {
  const app = await scene(context);
  await app.deploy(version('1'));
  return app;
}

describe.concurrent('the holder of a lock', () => {
  test('keeps everyone waiting for as long as it lives', async (context) => {
    const { expect } = context;
    const app = await installed(context);
    const holder = await startHolder(app);
    const waiter = app.startDeploy(version('3'), '--force-unlock');
    const impatient = await app.tryDeploy(version('4'), '--timeout', '21s');
    expect(impatient.stderr).toContain('release app is still pending-upgrade after 21s');
    if (helm4)
      expect((await app.tryHelm('helm4', 'upgrade', 'app', app.chart(version('5')))).stderr).toContain(
        'another operation',
      );
    expect((await app.plan(version('3'))).warnings.join()).toContain('revision 2 is pending-upgrade');
    expect(await app.statuses()).toEqual(['deployed', 'pending-upgrade']);
    holder.child.kill('SIGTERM');
    expect((await waiter.done).code).toBe(0);
    expect(await app.state()).toEqual(stateAt('3'));
  });

  test('that is frozen is replaced, and sends none of its queued writes when it wakes', async (context) => {
    const app = await installed(context);
    const many = Array.from({ length: 5 }, (_, index) => configMap(`queued-${index}`, { tag: '2' }));
    let frozen = false;
    const onRequest = (request) => {
      if (request.write && !isRecord(request) && !frozen) frozen = holder.child.kill('SIGSTOP');
    };
    const proxy = await proxied(context, { onRequest });
    const holder = app.startDeploy([...version('2'), ...many], '--concurrency', '1', ...proxy.flags);
    await eventually(() => frozen);
    await app.deploy(version('3'));
    holder.child.kill('SIGCONT');
    context.expect((await holder.done).stderr).toContain('another process has taken over the release');
    context.expect(await app.state()).toEqual(stateAt('3'));
    context.expect(await app.statuses()).toEqual(['superseded', 'failed', 'deployed']);
  });

  async function cutOff(context) {
    const app = await installed(context);
    const line = { isDown: undefined };
    const onRequest = (request) => {
      if (request.write && !isRecord(request)) line.isDown ??= true;
      return line.isDown ? 'unavailable' : undefined;
    };
    const proxy = await proxied(context, { onRequest });
    const holder = app.startDeploy(version('2'), '--rollback-on-failure', ...proxy.flags);
    await eventually(() => line.isDown);
    return { app, holder, line };
  }

  test('that is cut off is replaced, and writes nothing when it is back', async (context) => {
    const { app, holder, line } = await cutOff(context);
    await app.deploy(version('3'));
    line.isDown = false;
    context.expect((await holder.done).stderr).toContain('another process has taken over the release');
    context.expect(await app.state()).toEqual(stateAt('3'));
    context.expect(await app.statuses()).toEqual(['superseded', 'failed', 'deployed']);
  });

  test('that is cut off for longer than its lease goes on if nobody took over', async (context) => {
    const { app, holder, line } = await cutOff(context);
    await holder.says('still waiting');
    await eventually(() => /\((1[6-9]|[2-5]\d)s\)/.test(holder.output.stderr));
    line.isDown = false;
    const { code, stderr } = await holder.done;
    context.expect(code, stderr).toBe(0);
    context.expect(await app.state()).toEqual(stateAt('2'));
  });

  test('that is cut off still stops when asked to', async (context) => {
    const { holder } = await cutOff(context);
    holder.child.kill('SIGTERM');
    context.expect((await holder.done).stderr).toMatch(/could not be marked failed.*interrupted by SIGTERM/s);
  });

  test('outlives the reader of its output', async (context) => {
    const app = await installed(context);
    const holder = app.startDeploy([...version('2'), deployment('slow', { image: 'sandbox/slow-start:1' })]);
    await holder.says('Context');
    for (const stream of [holder.child.stdout, holder.child.stderr]) stream.destroy();
    await holder.done;
    context.expect(await app.statuses()).toEqual(['superseded', 'deployed']);
  });
});

describe.concurrent('an interrupt', () => {
  test.for(['SIGINT', 'SIGTERM'])('by %s during the rollout marks the revision failed', async (signal, context) => {
    const app = await installed(context);
    const holder = await startHolder(app, '--rollback-on-failure');
    holder.child.kill(signal);
    const { code, stderr } = await holder.done;
    context.expect([code, stderr]).toEqual([1, context.expect.stringContaining(`error: interrupted by ${signal}`)]);
    context.expect(await app.statuses()).toEqual(['deployed', 'failed']);
    context.expect((await app.deploy(version('3'))).stderr).not.toContain('waiting');
    context.expect(await app.state()).toEqual(stateAt('3'));
  });

  test.for([
    ['reading the history', ({ query }) => query.has('labelSelector'), 'stall', ['deployed']],
    ['a dry run', ({ method, write }) => method === 'PATCH' && !write, 'stall', ['deployed']],
    ['taking the lock', ({ method, write }) => method === 'POST' && write, undefined, ['deployed', 'failed']],
    ['a lock that cannot be taken', ({ method, write }) => method === 'POST' && write, 'stall', ['deployed']],
    ['a write', (request) => request.write && !isRecord(request), undefined, ['deployed', 'failed']],
    ['the last write', ({ method }) => method === 'PUT', undefined, ['superseded', 'deployed']],
  ])('during %s leaves no lock', async ([, isMoment, fault, statuses], context) => {
    const app = await installed(context);
    const onRequest = async (request) => {
      if (!isMoment(request)) return undefined;
      if (!running.child.killed) running.child.kill('SIGINT');
      await new Promise((resolve) => setTimeout(resolve, 100));
      return fault;
    };
    const proxy = await proxied(context, { onRequest });
    // A busy process may read a reply before a signal that came earlier, so the step after it must not be the last.
    const running = app.startDeploy(tagged('2'), ...proxy.flags);
    const { stderr } = await running.done;
    context.expect(await app.statuses(), stderr).toEqual(statuses);
    context.expect(stderr).not.toContain('not expected');
  });

  test("of a waiter leaves the holder's lock alone", async (context) => {
    const app = await installed(context);
    await startHolder(app);
    const waiter = app.start(['uninstall', 'app']);
    await waiter.says('waiting until its davit finishes');
    waiter.child.kill('SIGINT');
    context.expect((await waiter.done).stderr).toContain('interrupted by SIGINT');
    context.expect(await app.statuses()).toEqual(['deployed', 'pending-upgrade']);
  });

  /** Starts a deploy whose question stays open. */
  async function atPrompt(context, app, contents) {
    const args = [davitBin, 'deploy', 'app', app.chart(contents), '-n', app.namespace, '--confirm'];
    const child = spawn(process.execPath, args, { env: { ...process.env, ...clusterEnv } });
    context.onTestFinished(() => void child.kill('SIGKILL'));
    let text = '';
    child.stderr.on('data', (chunk) => {
      text += chunk;
    });
    const asked = (times) => eventually(() => text.split('Go ahead?').length > times);
    await asked(1);
    return { child, asked, exit: once(child, 'exit') };
  }

  test('at the prompt changes nothing', async (context) => {
    const app = await installed(context);
    const { child, exit } = await atPrompt(context, app, version('2'));
    child.kill('SIGINT');
    context.expect((await exit)[0]).toBe(1);
    context.expect(await app.statuses()).toEqual(['deployed']);
  });

  test('is not needed to get past an open prompt, which is then asked again', async (context) => {
    const app = await installed(context);
    const { child, asked, exit } = await atPrompt(context, app, version('2'));
    await app.deploy(version('3'));
    child.stdin.write('y\n');
    await asked(2);
    child.stdin.end('y\n');
    context.expect((await exit)[0]).toBe(0);
    context.expect(await app.state()).toEqual(stateAt('2'));
  });
});

describe.concurrent('racing', () => {
  /** The cluster holds the whole of the newest revision, and nothing else. */
  async function expectWholeState({ expect }, app) {
    const records = await app.records();
    const tag = /"tag":"(\w+)"/.exec(records.at(-1)?.manifest)?.[1];
    expect(await app.state()).toEqual(tag ? { ...stateAt(tag), last: tag } : {});
    expect(await app.statuses()).toEqual(
      records.map((_, index) => (index === records.length - 1 ? 'deployed' : 'superseded')),
    );
  }

  test('installs each make a revision', async (context) => {
    const app = await scene(context);
    await Promise.all(['1', '2', '3', '4', '5'].map((tag) => app.deploy(tagged(tag), '--history-max', '2')));
    context.expect(await app.numbers()).toEqual([4, 5]);
    await expectWholeState(context, app);
  });

  test('deploys, rollbacks and uninstalls end in the whole state of one', { repeats: 1 }, async (context) => {
    const app = await scene(context);
    await app.deploy(tagged('1'));
    await app.deploy(tagged('2'));
    const [rolledBack] = await Promise.all([
      app.run('rollback', 'app', '1'),
      app.deploy(tagged('3')),
      app.uninstall('--ignore-not-found'),
      app.deploy(tagged('4')),
      app.uninstall('--ignore-not-found'),
    ]);
    if (rolledBack.code !== 0) context.expect(rolledBack.stderr).toContain('release app was not found');
    await expectWholeState(context, app);
  });

  test('a deploy whose revision number is free again after an uninstall plans afresh', async (context) => {
    const app = await installed(context);
    const rival = onlyOnce(() => app.uninstall().then(() => app.deploy(version('3'))));
    const onRequest = async ({ method, write }) => {
      if (method === 'POST' && write) await rival();
    };
    const proxy = await proxied(context, { onRequest });
    await app.deploy([...version('1'), configMap('new', { tag: '1' })], ...proxy.flags);
    context.expect(await app.state()).toEqual({ ...stateAt('1'), new: '1' });
  });
});
