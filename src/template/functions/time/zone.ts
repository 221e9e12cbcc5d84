import { readFileSync } from 'node:fs';
import { dateOf, daysOf, SECONDS_PER_DAY } from './calendar.ts';

/** A zone's rule at one moment. */
export interface Offset {
  /** Such as `CEST`; empty for a bare offset. */
  abbreviation: string;
  /** East of UTC. */
  seconds: number;
  isDst: boolean;
}

export interface Zone {
  name: string;
  /** The rules that it has ever had. */
  offsets: readonly Offset[];
  at(unixSeconds: number): Offset;
}

// Intl knows offsets but not abbreviations, so zones come from the same files that Helm reads.
const FOLDERS = ['/usr/share/zoneinfo', '/usr/share/lib/zoneinfo', '/usr/lib/locale/TZ', '/etc/zoneinfo'];
const SYSTEM_ZONE = '/etc/localtime';
const HEADER_SIZE = 44;
const RULE_NAME = '<?([^<>]+?)>?([-+]?\\d[\\d:]*)';
const RULE_DAY = ',M(\\d+)\\.(\\d)\\.(\\d)(?:/([-+\\d:]+))?';
const YEARLY_RULE = `^${RULE_NAME}<?([a-zA-Z]+|[-+\\d]+(?=>))>?([-+\\d:]+)?${RULE_DAY}${RULE_DAY}$`;

const loaded = new Map<string, Zone>();
let local: Zone | undefined;

export function fixedZone(abbreviation: string, seconds: number): Zone {
  const offset = { abbreviation, seconds, isDst: false };
  return { name: abbreviation, offsets: [offset], at: (): Offset => offset };
}

export const UTC: Zone = fixedZone('UTC', 0);

export function localZone(): Zone {
  local ??= readLocalZone(process.env.TZ?.replace(/^:/, '') ?? SYSTEM_ZONE) ?? UTC;
  return local;
}

function readLocalZone(setting: string): Zone | undefined {
  if (setting.startsWith('/')) return readZone(setting === SYSTEM_ZONE ? 'Local' : setting, setting);
  return setting === 'Local' ? undefined : findZone(setting);
}

export function findZone(name: string): Zone | undefined {
  if (name === '' || name === 'UTC') return UTC;
  if (name === 'Local') return localZone();
  if (!/^\w[\w+/-]*$/.test(name)) return undefined;
  const zone = FOLDERS.reduce((found, folder) => found ?? readZone(name, `${folder}/${name}`), loaded.get(name));
  if (zone) loaded.set(name, zone);
  return zone;
}

function readZone(name: string, path: string): Zone | undefined {
  try {
    return parseZone(name, readFileSync(path));
  } catch {
    return undefined;
  }
}

/** Reads a TZif file (RFC 8536), passing over its 32-bit half. */
function parseZone(name: string, file: Buffer): Zone | undefined {
  if (file.toString('latin1', 0, 4) !== 'TZif') return undefined;
  const count = (header: number, index: number): number => file.readUInt32BE(header + 20 + index * 4);
  const header = [1, 1, 8, 5, 6, 1].reduce((sum, size, index) => sum + size * count(0, index), HEADER_SIZE);
  const changes = count(header, 3);
  const timesAt = header + HEADER_SIZE;
  const offsetsAt = timesAt + changes * 9;
  const namesAt = offsetsAt + count(header, 4) * 6;

  const times = Array.from({ length: changes }, (_, index) => Number(file.readBigInt64BE(timesAt + index * 8)));
  const offsets = Array.from({ length: count(header, 4) }, (_, index) => {
    const at = offsetsAt + index * 6;
    const nameAt = namesAt + file.readUInt8(at + 5);
    const abbreviation = file.toString('latin1', nameAt, file.indexOf(0, nameAt));
    return { abbreviation, seconds: file.readInt32BE(at), isDst: file.readUInt8(at + 4) !== 0 };
  });
  const yearly = parseYearlyRule(file.toString('latin1', file.lastIndexOf('\n', -2) + 1).trim());

  function at(unixSeconds: number): Offset {
    const change = times.findLastIndex((time) => time <= unixSeconds);
    if (yearly && change === changes - 1) return yearly(unixSeconds);
    return offsets[change < 0 ? 0 : file.readUInt8(timesAt + changes * 8 + change)] ?? UTC.at(0);
  }
  return { name, offsets, at };
}

/** The rule for all years after the listed changes, such as `CET-1CEST,M3.5.0,M10.5.0/3`. */
function parseYearlyRule(text: string): Zone['at'] | undefined {
  const match = new RegExp(YEARLY_RULE).exec(text);
  if (!match) return undefined;
  const [, standardName = '', standardOffset = '', summerName = '', summerOffset, ...days] = match;
  const standard = { abbreviation: standardName, seconds: -clockSeconds(standardOffset), isDst: false };
  const seconds = summerOffset ? -clockSeconds(summerOffset) : standard.seconds + 3600;
  const summer = { abbreviation: summerName, seconds, isDst: true };
  return (unixSeconds: number): Offset => {
    const { year } = dateOf(Math.floor(unixSeconds / SECONDS_PER_DAY));
    const start = changeTime(year, days.slice(0, 4)) - standard.seconds;
    const end = changeTime(year, days.slice(4)) - summer.seconds;
    const isSummer =
      start < end ? unixSeconds >= start && unixSeconds < end : unixSeconds >= start || unixSeconds < end;
    return isSummer ? summer : standard;
  };
}

/** Week 5 stands for the last such weekday of the month. */
function changeTime(year: number, [month, week, weekday, clock = '2']: readonly (string | undefined)[]): number {
  const first = daysOf(year, Number(month), 1);
  let day = first + ((Number(weekday) - dateOf(first).weekday + 7) % 7) + (Number(week) - 1) * 7;
  if (day >= daysOf(year, Number(month) + 1, 1)) day -= 7;
  return day * SECONDS_PER_DAY + clockSeconds(clock);
}

function clockSeconds(clock: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = clock.split(':').map((part) => Math.abs(Number(part)));
  return (clock.startsWith('-') ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
}
