import { dateOf, daysOf, MONTHS, SECOND, WEEKDAYS } from './calendar.ts';
import { type Instant, instantAt, type WallTime } from './instant.ts';
import { nameFor, splitLayout } from './layout.ts';
import { fixedZone, UTC, type Zone } from './zone.ts';

/** What has been read so far, and the text that is left. */
interface Progress extends Partial<WallTime> {
  rest: string;
  yearDay?: number;
  meridiem?: string;
  isUtc?: boolean;
  offset?: number;
  abbreviation?: string;
}

const ABBREVIATION =
  /^(?:UTC|ChST|MeST|GMT(?:[-+]0*(?:2[0-3]|1?\d)(?!\d))?|[-+]0*(?:2[0-3]|1?\d)(?!\d)|(?:WITA|[A-Z]{3,4}T|[A-Z]{3})(?![A-Z]))/;

/** As Go's `time.ParseInLocation`. */
export function parseInstant(layout: string, text: string, zone: Zone): Instant {
  const progress: Progress = { rest: text };
  const parts = splitLayout(layout);
  const problem = (reason: string): Error =>
    new Error(`parsing time ${JSON.stringify(text)} as ${JSON.stringify(layout)}: ${reason}`);
  for (const [index, part] of parts.entries()) {
    const { rest } = progress;
    const isRead = index % 2 ? readElement(progress, part, parts[index + 2] ?? '') : readLiteral(progress, part);
    if (!isRead) throw problem(`cannot parse ${JSON.stringify(rest)} as ${JSON.stringify(part)}`);
  }
  if (progress.rest) throw problem(`extra text: ${JSON.stringify(progress.rest)}`);
  const wall = toWallTime(progress);
  if (!wall) throw problem('day out of range');
  return placeInZone(wall, progress, zone);
}

function take(progress: Progress, pattern: RegExp): string | undefined {
  const found = pattern.exec(progress.rest)?.[0];
  if (found !== undefined) progress.rest = progress.rest.slice(found.length);
  return found;
}

/** Spaces in the layout match any number of spaces, or the end. */
function readLiteral(progress: Progress, literal: string): boolean {
  return literal.split(/ +/).every((word, index) => {
    if (index > 0 && take(progress, /^(?: +|$)/) === undefined) return false;
    if (!progress.rest.startsWith(word)) return false;
    progress.rest = progress.rest.slice(word.length);
    return true;
  });
}

function readElement(progress: Progress, element: string, nextElement: string): boolean {
  const digits = /^0\d$/.test(element) ? /^\d\d/ : /^\d\d?/;
  function read(field: keyof WallTime | 'yearDay', pattern: RegExp, min: number, max: number): boolean {
    const value = Number(take(progress, pattern));
    progress[field] = value;
    return value >= min && value <= max;
  }
  switch (element) {
    case '2006':
      return read('year', /^\d{4}/, 0, 9999);
    case '06': {
      const year = Number(take(progress, /^[-+\d]\d/));
      progress.year = year + (year >= 69 ? 1900 : 2000);
      return !Number.isNaN(year);
    }
    case 'January':
    case 'Jan':
      progress.month = readName(progress, element, MONTHS) + 1;
      return progress.month > 0;
    case 'Monday':
    case 'Mon':
      return readName(progress, element, WEEKDAYS) >= 0;
    case '1':
    case '01':
      return read('month', digits, 1, 12);
    case '2':
    case '02':
    case '_2':
      return read('day', element === '_2' ? /^ ?\d\d?/ : digits, 0, 99);
    case '002':
    case '__2':
      return read('yearDay', element === '002' ? /^\d{3}/ : /^ {0,2}\d{1,3}/, 0, 999);
    case '15':
    case '3':
    case '03':
      return read('hour', digits, 0, element === '15' ? 23 : 12);
    case '4':
    case '04':
      return read('minute', digits, 0, 59);
    case '5':
    case '05':
      // A fraction may follow the seconds even if the layout has none.
      return read('second', digits, 0, 59) && (/^[.,]/.test(nextElement) || readFraction(progress, '.9'));
    case 'PM':
    case 'pm':
      progress.meridiem = take(progress, element === 'PM' ? /^[AP]M/ : /^[ap]m/)?.toUpperCase();
      return progress.meridiem !== undefined;
    case 'MST':
      progress.abbreviation = take(progress, ABBREVIATION);
      progress.isUtc ||= progress.abbreviation === 'UTC';
      return progress.abbreviation !== undefined;
    default:
      return /^[.,]/.test(element) ? readFraction(progress, element) : readOffset(progress, element);
  }
}

function readName(progress: Progress, element: string, names: readonly string[]): number {
  return names.findIndex((name) => take(progress, new RegExp(`^${nameFor(element, name)}`, 'i')));
}

function readFraction(progress: Progress, element: string): boolean {
  const isOptional = element.endsWith('9');
  const fraction = take(progress, isOptional ? /^[.,]\d+/ : new RegExp(`^[.,]\\d{${element.length - 1}}`));
  if (fraction) progress.nanosecond = Number(fraction.slice(1, 10).padEnd(9, '0'));
  return isOptional || fraction !== undefined;
}

function readOffset(progress: Progress, element: string): boolean {
  if (element.startsWith('Z') && take(progress, /^Z/)) {
    progress.isUtc = true;
    return true;
  }
  const text = take(progress, new RegExp(`^[-+]${element.slice(1).replace(/\d/g, '\\d')}`));
  if (!text) return false;
  const [hours = 0, minutes = 0, seconds = 0] = text.match(/\d\d/g)?.map(Number) ?? [];
  progress.offset = (text.startsWith('-') ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  return hours <= 24 && minutes <= 60 && seconds <= 60;
}

function toWallTime(progress: Progress): WallTime | undefined {
  const { year = 0, yearDay, minute = 0, second = 0, nanosecond = 0, meridiem } = progress;
  const days = yearDay === undefined ? daysOf(year, progress.month ?? 1, progress.day ?? 1) : daysOf(year, 1, yearDay);
  const date = dateOf(days);
  const { month = date.month, day = date.day } = progress;
  if (date.year !== year || date.month !== month || date.day !== day) return undefined;
  let { hour = 0 } = progress;
  if (meridiem === 'PM' && hour < 12) hour += 12;
  if (meridiem === 'AM' && hour === 12) hour = 0;
  return { year, month, day, hour, minute, second, nanosecond };
}

/** An offset or abbreviation that the given zone has puts the time in that zone; any other makes a zone of its own. */
function placeInZone(wall: WallTime, { isUtc, offset, abbreviation }: Progress, zone: Zone): Instant {
  const asUtc = instantAt(wall, UTC);
  if (isUtc) return asUtc;
  const unixSeconds = Number(asUtc.nanoseconds / SECOND);
  const shifted = (seconds: number, into: Zone): Instant => ({
    nanoseconds: asUtc.nanoseconds - BigInt(seconds) * SECOND,
    zone: into,
  });
  if (offset !== undefined) {
    const actual = zone.at(unixSeconds - offset);
    const agrees = actual.seconds === offset && (!abbreviation || actual.abbreviation === abbreviation);
    return shifted(offset, agrees ? zone : fixedZone(abbreviation ?? '', offset));
  }
  if (!abbreviation) return instantAt(wall, zone);
  const named = zone.offsets.filter((candidate) => candidate.abbreviation === abbreviation);
  const inEffect = named.map(({ seconds }) => zone.at(unixSeconds - seconds));
  const known = inEffect.find((candidate) => candidate.abbreviation === abbreviation) ?? named[0];
  if (known) return shifted(known.seconds, zone);
  return shifted(0, fixedZone(abbreviation, abbreviation.startsWith('GMT') ? Number(abbreviation.slice(3)) * 3600 : 0));
}
