import { getEventListeners } from 'node:events';
import { expect, test } from 'vitest';
import { onAbort, unlessAborted } from '../../src/kube/waiting.ts';

test('a signal is left without a listener, which would keep it and the results alive', async () => {
  const { signal } = new AbortController();
  await Promise.all([unlessAborted(Promise.resolve(), signal), unlessAborted(Promise.resolve(), signal)]);
  await new Promise(setImmediate);
  expect(getEventListeners(signal, 'abort')).toEqual([]);
});

test('those who still listen hear of an abort, whoever came and went', () => {
  const controller = new AbortController();
  const heard = [];
  const listen = (name) => onAbort(controller.signal, () => heard.push(name));
  const forgetFirst = listen('first');
  forgetFirst();
  listen('second');
  listen('third')();
  forgetFirst();
  controller.abort();
  expect(heard).toEqual(['second']);
});
