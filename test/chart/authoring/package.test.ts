import { chmodSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { packArchive } from '../../../src/chart/authoring/archive.ts';
import { readChartArchive } from '../../../src/chart/files/archive.ts';
import { ChartBudget } from '../../../src/chart/limits.ts';
import { packageChart, resolveChart } from '../../../src/index.ts';
import { scratch, scratchChart } from '../../support/files.ts';
import { run } from '../../support/run.ts';
import { helm4 } from '../../support/tools.ts';

const LONG = `files/${'é'.repeat(70)}/${'b'.repeat(120)}.txt`;
const FILES = {
  '.helmignore': 'secret.txt\n',
  'secret.txt': 'x',
  [LONG]: 'long',
  'templates/a.yaml': `kind: A\nv: {{ .Chart.Version }} {{ .Chart.AppVersion }} {{ .Files.Get "${LONG}" }}\n`,
};

test('the same files give the same bytes, whatever their times, modes and place', async () => {
  const [one, other] = [scratchChart(FILES), scratchChart(FILES)];
  utimesSync(join(other, 'Chart.yaml'), 5, 5);
  chmodSync(join(other, 'templates/a.yaml'), 0o700);
  const first = await packageChart(one, { destination: scratch() });
  await packageChart(other, { destination: other });
  expect(readFileSync(await packageChart(other, { destination: other }))).toEqual(readFileSync(first));
  expect((await resolveChart(first)).raw.map(({ name }) => name)).toEqual([
    'Chart.yaml',
    '.helmignore',
    LONG,
    'templates/a.yaml',
  ]);
});

test.skipIf(!helm4)('Helm reads the archive, with its long names and changed versions', async () => {
  const path = await packageChart(scratchChart(FILES), {
    destination: scratch(),
    version: '2.0.0',
    appVersion: '1.10',
  });
  expect(path).toMatch(/app-2\.0\.0\.tgz$/);
  expect((await run(helm4, ['template', path])).stdout).toContain('v: 2.0.0 1.10 long');
});

test('refuses a bad version and a bad schema', async () => {
  await expect(packageChart(scratchChart(), { version: '../1' })).rejects.toThrow('not a semantic version');
  await expect(packageChart(scratchChart({ 'values.schema.json': '{' }))).rejects.toThrow('the schema is not JSON');
});

test('any files come out of an archive as they went in', () => {
  const part = fc.string({
    unit: fc.constantFrom('a', 'é', ' ', '-', '😀'),
    minLength: 1,
    maxLength: 120,
    size: 'max',
  });
  const name = fc.array(part, { minLength: 1, maxLength: 4 }).map((parts) => parts.join('/'));
  const files = fc.dictionary(name, fc.string({ maxLength: 1100, size: 'max' }), { maxKeys: 4, noNullPrototype: true });
  const property = fc.property(files, (given) => {
    const archive = packArchive(
      'app',
      Object.entries(given).map(([name, text]) => ({ name, data: Buffer.from(text) })),
    );
    const read = readChartArchive(archive, 'app.tgz', new ChartBudget());
    expect(Object.fromEntries(read.map(({ name, data }) => [name, data.toString()]))).toEqual(given);
  });
  fc.assert(property, { seed: 8 });
});
