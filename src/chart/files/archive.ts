import { posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DavitError, messageOf } from '../../base/errors.ts';
import { type ChartBudget, chartTooLarge } from '../limits.ts';
import type { ChartFile } from '../types.ts';
import { chartFile } from './chart-file.ts';

const BLOCK = 512;
const TYPES = { folder: '5', paxRecords: 'x', globalRecords: 'g', longName: 'L', longLink: 'K' };
const MIN_CHUNK = 64 * 1024;

/** The files of a chart's .tgz, named without its top folder. `archive` names it in errors. */
export function readChartArchive(bytes: Buffer, archive: string, budget: ChartBudget): ChartFile[] {
  const tar = decompress(bytes, archive, budget);
  const files: ChartFile[] = [];
  let longName: string | undefined;
  for (let offset = 0; offset < tar.length; ) {
    const header = readHeader(tar, offset, archive);
    if (!header) break;
    budget.spendFile(archive);
    const { path, type, size } = header;
    const data = tar.subarray(offset + BLOCK, offset + BLOCK + size);
    if (data.length !== size) throw damaged(archive, 'it ends in the middle of a file');
    offset += BLOCK + Math.ceil(size / BLOCK) * BLOCK;

    if (type === TYPES.paxRecords) {
      longName = /^\d+ path=(.*)$/m.exec(data.toString())?.[1];
    } else if (type === TYPES.longName) {
      longName = textIn(data, 0, size);
    } else if (type !== TYPES.globalRecords && type !== TYPES.longLink) {
      const name = longName ?? path;
      // A link has no data, so it is an empty file, as in Helm, and cannot lead anywhere.
      if (type !== TYPES.folder && !name.endsWith('/')) files.push(chartFile(nameInChart(name, archive), data));
      longName = undefined;
    }
  }
  return files;
}

function decompress(bytes: Buffer, archive: string, budget: ChartBudget): Buffer {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) {
    throw new DavitError('chart', 'this is not a chart archive', {
      at: { file: archive },
      hint: "give a chart's folder or its .tgz; a values file goes after -f",
    });
  }
  let tar: Buffer;
  try {
    // gzip ends with the unpacked size. One chunk that large spares joining many.
    const chunkSize = Math.min(bytes.readUInt32LE(bytes.length - 4), budget.bytes) + MIN_CHUNK;
    tar = gunzipSync(bytes, { chunkSize, maxOutputLength: budget.bytes + 1 });
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw chartTooLarge(archive);
    throw damaged(archive, messageOf(cause));
  }
  budget.spendBytes(tar.length, archive);
  return tar;
}

/**
 * Undefined at the end of the archive. A chart needs only these three fields, and gzip has already checked the bytes;
 * a full tar parser would take a tenth of a small chart's whole render.
 */
function readHeader(
  tar: Buffer,
  at: number,
  archive: string,
): { path: string; type: string; size: number } | undefined {
  const name = textIn(tar, at, 100);
  const size = textIn(tar, at + 124, 12).trim();
  if (name === '' && size === '') return undefined;
  if (at + BLOCK > tar.length || !/^[0-7]+$/.test(size)) throw damaged(archive, 'it is not in the tar format');
  const folder = textIn(tar, at + 257, 6) === 'ustar' ? textIn(tar, at + 345, 155) : '';
  return { path: folder ? `${folder}/${name}` : name, type: textIn(tar, at + 156, 1), size: Number.parseInt(size, 8) };
}

function textIn(bytes: Buffer, start: number, length: number): string {
  const text = bytes.toString('utf8', start, start + length);
  const end = text.indexOf('\0');
  return end < 0 ? text : text.slice(0, end);
}

function nameInChart(path: string, archive: string): string {
  // Archives made on Windows may have backslashes.
  const inner = path.replaceAll('\\', '/').replace(/^[^/]*\/?/, '');
  const name = /^$|\.\/|\/\/|\.$/.test(inner) ? posix.normalize(inner) : inner;
  if (name === '.' || /^(\.\.|\/|[a-z]:\/)/i.test(name)) {
    throw new DavitError('chart', `the archive holds ${JSON.stringify(path)}, which is outside the chart's folder`, {
      at: { file: archive },
      hint: 'pack the chart with davit package',
    });
  }
  return name;
}

function damaged(archive: string, reason: string): DavitError {
  return new DavitError('chart', `the archive is damaged: ${reason}`, {
    at: { file: archive },
    hint: 'download or pack the chart again',
  });
}
