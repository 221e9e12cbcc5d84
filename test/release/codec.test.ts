import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pack, packerWith, unpack } from '../../src/release/codec.ts';
import { bytesIn, holderOf } from '../../src/release/driver.ts';
import { LARGEST_PACKED_RECORD_BYTES } from '../../src/release/limits.ts';
import { fitRecord, partNamesOf, repackInfo, withBulk } from '../../src/release/oversize.ts';

const json = fc.jsonValue({ stringUnit: 'binary' }).map((value) => JSON.parse(JSON.stringify(value)));
const noise = (bytes) => randomBytes(bytes).toString('base64');

test('any record comes back from either kind of object', async () => {
  const property = fc.asyncProperty(json, fc.constantFrom('Secret', 'ConfigMap'), async (config, kind) => {
    expect(unpack(bytesIn(holderOf(kind, {}, await pack({ config }), 'type')))).toEqual({ config });
  });
  await fc.assert(property, { seed: 1 });
});

test('a record that is packed in two pieces reads as one', async () => {
  const property = fc.asyncProperty(json, json, async (config, info) => {
    expect(unpack(await packerWith({ config })({ info }))).toEqual({ config, info });
  });
  await fc.assert(property, { seed: 1 });
});

test("a record's info is changed by itself only if davit packed it", async () => {
  const property = fc.asyncProperty(json, json, async (config, hooks) => {
    const record = { chart: { metadata: {} }, config, hooks, info: { status: 'deployed', notes: 'hello' } };
    const changed = await repackInfo((await fitRecord(record)).bytes, { status: 'superseded' });
    expect(unpack(changed)).toEqual({ ...record, info: { status: 'superseded', notes: 'hello' } });
    for (const foreign of [await pack(record), Buffer.from(JSON.stringify(record))])
      expect(await repackInfo(foreign, { status: 'superseded' })).toBeUndefined();
  });
  await fc.assert(property, { seed: 1 });
});

test('a record of any size fits its objects, and loses no more than the files of its chart', async () => {
  const size = fc.oneof(fc.constant(0), fc.integer({ min: 740_000, max: 800_000 }), fc.nat(1_600_000));
  const property = fc.asyncProperty(size, size, async (manifestBytes, fileBytes) => {
    const record = {
      name: 'app',
      version: 1,
      info: { status: 'deployed', notes: 'hello' },
      chart: { metadata: { name: 'app' }, values: { a: 1 }, files: [{ name: 'file', data: noise(fileBytes) }] },
      config: { b: 2 },
      manifest: noise(manifestBytes),
    };
    const { bytes, parts } = await fitRecord(record);
    for (const stored of [bytes, ...parts.map((part) => part.bytes)])
      expect(stored.length).toBeLessThanOrEqual(LARGEST_PACKED_RECORD_BYTES);
    const head = unpack(bytes);
    expect(partNamesOf(head)).toEqual(parts.map(({ name }) => name));
    const read = parts.length > 0 ? withBulk(head, unpack(Buffer.concat(parts.map((part) => part.bytes)))) : head;
    expect(read).toMatchObject({ ...record, chart: { metadata: record.chart.metadata, values: record.chart.values } });
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});
