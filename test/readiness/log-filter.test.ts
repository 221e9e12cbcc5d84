import { expect, test } from 'vitest';
import { lineFilter } from '../../src/readiness/log-filter.ts';

const lines = ['INFO up', 'ERROR disk', 'error net'];

test.each([
  [{}, lines],
  [{ skipLogs: true }, undefined],
  [{ skipLogsFor: ['app'] }, undefined],
  [{ skipLogsFor: ['proxy'] }, lines],
  [{ showLogsOnlyFor: ['proxy'] }, undefined],
  [{ showLogsOnlyFor: ['app'] }, lines],
  [{ showLines: { '*': '(?i)error' } }, ['ERROR disk', 'error net']],
  [{ showLines: { '*': 'ERROR', app: 'up$' } }, ['INFO up']],
  [{ showLines: { proxy: 'ERROR' } }, lines],
  [{ showLines: { '*': '(?i)error' }, hideLines: { app: 'net' } }, ['ERROR disk']],
])('%j shows %j', (policy, shown) => {
  const shows = lineFilter(policy, 'app');
  expect(shows && lines.filter(shows)).toEqual(shown);
});
