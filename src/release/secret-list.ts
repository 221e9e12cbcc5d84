import type { ReleaseRecord } from './record.ts';

/** Helm drops davit's additions when it rewrites a record or rolls back to it, but it keeps the chart's files. */
const FILE_NAME = '.davit/decrypted-values.json';

/** The record to store, with a copy of the list of values to mask that outlasts Helm. */
export function withSecretList(record: ReleaseRecord): ReleaseRecord {
  const { chart, davit } = record;
  if (!davit?.secrets) return record;
  const file = { name: FILE_NAME, data: Buffer.from(JSON.stringify(davit.secrets)).toString('base64') };
  return { ...record, chart: { ...chart, files: [...(chart.files ?? []), file] } };
}

/** The reverse of `withSecretList`. */
export function withSecretsRestored(record: ReleaseRecord): ReleaseRecord {
  const { chart, davit } = record;
  const list = chart.files?.findLast(({ name }) => name === FILE_NAME);
  if (!list) return record;
  const secrets: string[] = JSON.parse(Buffer.from(list.data ?? '', 'base64').toString());
  const files = chart.files?.filter((file) => file !== list);
  return { ...record, chart: { ...chart, files }, davit: { ...davit, secrets } };
}
