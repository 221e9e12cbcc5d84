import { posix } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import { DavitError, messageOf } from '../../base/errors.ts';
import { type ChartBudget, chartTooLarge } from '../limits.ts';
import type { ChartFile } from '../types.ts';
import { chartFile } from './chart-file.ts';

const BLOCK = 512;
const MIN_CHUNK = 64 * 1024;

/** The files of a chart's .tgz, named without its top folder. `archive` names it in errors. */
export function readChartArchive(bytes: Buffer, archive: string, budget: ChartBudget): ChartFile[] {
  const tar = decompress(bytes, archive, budget);
  const files: ChartFile[] = [];
  let longName: string | undefined;
  for (let offset = 0; offset < tar.length; ) {
    const header = readHeader(tar, offset, archive);
    if (header.nullBlock) break;
    budget.spendFile(archive);
    const size = header.size ?? 0;
    const data = tar.subarray(offset + BLOCK, offset + BLOCK + size);
    if (data.length !== size) throw damaged(archive, 'it ends in the middle of a file');
    offset += BLOCK + Math.ceil(size / BLOCK) * BLOCK;

    if (header.type === 'ExtendedHeader') {
      longName = Pax.parse(data.toString()).path;
    } else if (header.type === 'NextFileHasLongPath') {
      longName = data.toString().split('\0', 1)[0];
    } else if (header.type !== 'GlobalExtendedHeader' && header.type !== 'NextFileHasLongLinkpath') {
      // A link has no data, so it is an empty file, as in Helm, and cannot lead anywhere.
      if (header.type !== 'Directory') files.push(chartFile(nameInChart(longName ?? header.path ?? '', archive), data));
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

function readHeader(tar: Buffer, offset: number, archive: string): Header {
  try {
    const header = new Header(tar, offset);
    if (header.cksumValid || header.nullBlock) return header;
  } catch (cause) {
    throw damaged(archive, messageOf(cause));
  }
  throw damaged(archive, 'it is not in the tar format');
}

function nameInChart(path: string, archive: string): string {
  // Archives made on Windows may have backslashes.
  const name = posix.normalize(path.replaceAll('\\', '/').replace(/^[^/]*\/?/, ''));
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
