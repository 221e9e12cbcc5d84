import { gzipSync } from 'node:zlib';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import type { ChartFile, ChartMetadata } from '../types.ts';

const BLOCK = 512;
const GZIP_SYSTEM_BYTE = 9;
const UNKNOWN_SYSTEM = 255;
/** Not 1970, as GNU tar warns of that when it unpacks. */
const FIXED_TIME_MS = Date.UTC(2000, 0, 1);

export function archiveNameOf({ name, version }: ChartMetadata): string {
  return `${name}-${version}.tgz`;
}

/** A .tgz that depends only on the files' names and contents: not on their order, times, owners or modes. */
export function packArchive(chartName: string, files: readonly ChartFile[]): Buffer {
  // Chart.yaml is first, for tools that read no further.
  const place = ({ name }: ChartFile): string => (name === 'Chart.yaml' ? '' : name);
  const entries = files
    .toSorted((a, b) => Number(place(a) > place(b)) - Number(place(a) < place(b)))
    .flatMap(({ name, data }) => tarEntry(`${chartName}/${name}`, data));
  const archive = gzipSync(Buffer.concat([...entries, Buffer.alloc(2 * BLOCK)]));
  archive[GZIP_SYSTEM_BYTE] = UNKNOWN_SYSTEM;
  return archive;
}

function tarEntry(path: string, data: Buffer): Buffer[] {
  const header = Buffer.alloc(BLOCK);
  // Any other name goes in an extended header, since the library may cut it where it then reads as a folder's.
  const fitsHeader = /^[ -~]{1,99}$/.test(path);
  const fields = {
    path: fitsHeader ? path : 'file',
    size: data.length,
    mode: 0o644,
    uid: 0,
    gid: 0,
    mtime: new Date(FIXED_TIME_MS),
  };
  new Header({ ...fields, type: 'File' }).encode(header);
  const padding = Buffer.alloc((BLOCK - (data.length % BLOCK)) % BLOCK);
  return [...(fitsHeader ? [] : [new Pax({ path }).encode()]), header, data, padding];
}
