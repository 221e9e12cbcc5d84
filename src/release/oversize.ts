import { DavitError } from '../base/errors.ts';
import { randomHex } from '../base/hash.ts';
import { isJsonObject } from '../base/json.ts';
import { pack, packerWith, reopen } from './codec.ts';
import { LARGEST_PACKED_RECORD_BYTES, MOST_RECORD_PARTS } from './limits.ts';
import type { ReleaseInfo, ReleaseRecord } from './record.ts';
import { withSecretList } from './secret-list.ts';

/** The bulk of a split record. */
export type Bulk = Pick<ReleaseRecord, 'chart' | 'config' | 'manifest' | 'hooks' | 'davit'> & { notes?: string };

export interface Part {
  name: string;
  bytes: Buffer;
}

export interface FittedRecord {
  bytes: Buffer;
  parts: Part[];
  /** Packs a later state of the same revision, leaving out what was left out before. */
  refit(record: ReleaseRecord): Promise<Buffer>;
}

const BEST_COMPRESSION = 9;

const STUB_START = 'apiVersion: davit.dev/v1\nkind: ThisRevisionIsTooLargeForHelm\n';

/**
 * The manifest of a split record. An empty one would make Helm's rollback delete everything; with a kind that no
 * cluster serves, Helm stops before it writes. It names the parts, as it survives Helm's rewriting of the record.
 */
function stubManifest(parts: readonly Part[]): string {
  return `${STUB_START}metadata:\n  name: use-davit\nparts:\n${parts.map(({ name }) => `- ${name}\n`).join('')}`;
}

export function partNamesOf({ manifest }: ReleaseRecord): string[] {
  if (!manifest?.startsWith(STUB_START)) return [];
  return [...manifest.matchAll(/^- (\S+)$/gm)].map(([, name]) => name ?? '');
}

export function withBulk(stub: ReleaseRecord, { notes, ...bulk }: Bulk): ReleaseRecord {
  const receipts = stub.davit?.receipts;
  return { ...stub, ...bulk, info: { ...stub.info, notes }, davit: { ...bulk.davit, receipts } };
}

/** Helm upgrades, rolls back and uninstalls without the chart's files. */
function withoutChartFiles(record: ReleaseRecord): ReleaseRecord {
  return { ...record, chart: { metadata: record.chart.metadata, values: record.chart.values } };
}

function withoutReceipts(record: ReleaseRecord): ReleaseRecord {
  return { ...record, davit: record.davit && { ...record.davit, receipts: undefined } };
}

/** Packs a stored record again. Helm compresses harder, so one that only just fitted may have to shed something. */
export async function repack(record: ReleaseRecord): Promise<Buffer> {
  const bytes = await pack(record);
  if (bytes.length <= LARGEST_PACKED_RECORD_BYTES) return bytes;
  return pack(withoutReceipts(withoutChartFiles(record)), BEST_COMPRESSION);
}

/** A record that davit packed, with other `info` and its bulk untouched. Undefined if it must be packed again. */
export async function repackInfo(bytes: Buffer, info: Partial<ReleaseInfo>): Promise<Buffer | undefined> {
  const opened = reopen(bytes);
  if (!isJsonObject(opened?.rest.info)) return undefined;
  const changed = await opened.packRest({ ...opened.rest, info: { ...opened.rest.info, ...info } });
  return changed.length <= LARGEST_PACKED_RECORD_BYTES ? changed : undefined;
}

/** Packs the states of one revision, in which the chart, values and manifest stay as they are in `first`. */
function packerFor(first: ReleaseRecord): FittedRecord['refit'] {
  const packRest = packerWith({ chart: first.chart, config: first.config, manifest: first.manifest });
  const packState = ({
    chart: _chart,
    config: _config,
    manifest: _manifest,
    ...rest
  }: ReleaseRecord): Promise<Buffer> => packRest(rest);
  return async (state) => {
    const bytes = await packState(state);
    return bytes.length <= LARGEST_PACKED_RECORD_BYTES ? bytes : packState(withoutReceipts(state));
  };
}

async function split(record: ReleaseRecord): Promise<FittedRecord> {
  const { chart, config, manifest, hooks, davit, info } = withoutReceipts(withoutChartFiles(record));
  const bulk = await pack({ chart, config, manifest, hooks, davit, notes: info.notes } satisfies Bulk);
  const count = Math.ceil(bulk.length / LARGEST_PACKED_RECORD_BYTES);
  if (count > MOST_RECORD_PARTS) {
    throw new DavitError('limit', `the release's record needs ${count} parts, and the limit is ${MOST_RECORD_PARTS}`, {
      hint: 'divide the chart into several releases',
    });
  }
  // The random part keeps them apart from the parts of an earlier release of this name that are yet to be collected.
  const prefix = `dev.davit.release.v1.${record.name}.v${record.version}.${randomHex(4)}`;
  const parts = Array.from({ length: count }, (_, index) => ({
    name: `${prefix}.${index + 1}`,
    bytes: bulk.subarray(index * LARGEST_PACKED_RECORD_BYTES, (index + 1) * LARGEST_PACKED_RECORD_BYTES),
  }));
  const packStub = packerFor({
    ...record,
    chart: { metadata: chart.metadata },
    config: undefined,
    manifest: stubManifest(parts),
  });
  const refit = (state: ReleaseRecord): Promise<Buffer> =>
    packStub({
      ...state,
      info: { ...state.info, notes: undefined },
      hooks: undefined,
      davit: { receipts: state.davit?.receipts },
    });
  return { bytes: await refit(record), parts, refit };
}

/** Packs a record to fit its object: whole, else without what Helm does not need, else split into parts. */
export async function fitRecord(record: ReleaseRecord): Promise<FittedRecord> {
  for (const candidate of [withSecretList(record), withoutChartFiles(record)]) {
    const refit = packerFor(candidate);
    const bytes = await refit(record);
    if (bytes.length <= LARGEST_PACKED_RECORD_BYTES) return { bytes, parts: [], refit };
  }
  return split(record);
}
