import { type CalendarDate, dateOf, daysOf, floorDivide, modulo, SECOND, SECONDS_PER_DAY } from './calendar.ts';
import type { Offset, Zone } from './zone.ts';

/** A moment, and the zone in which it is shown. */
export interface Instant {
  /** Since 1970. */
  readonly nanoseconds: bigint;
  readonly zone: Zone;
}

/** What a calendar and a clock show. */
export interface WallTime {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanosecond: number;
}

export interface Reading extends WallTime, CalendarDate {
  offset: Offset;
}

/** Go's zero time, the start of year 1. */
export const ZERO_TIME: bigint = -62_135_596_800n * SECOND;

export function readInstant({ nanoseconds, zone }: Instant): Reading {
  const unixSeconds = floorDivide(nanoseconds, SECOND);
  const offset = zone.at(Number(unixSeconds));
  const local = unixSeconds + BigInt(offset.seconds);
  const clock = Number(modulo(local, BigInt(SECONDS_PER_DAY)));
  return {
    ...dateOf(Number(floorDivide(local, BigInt(SECONDS_PER_DAY)))),
    hour: Math.floor(clock / 3600),
    minute: Math.floor(clock / 60) % 60,
    second: clock % 60,
    nanosecond: Number(modulo(nanoseconds, SECOND)),
    offset,
  };
}

/** As Go's `time.Date`, also for the hours that a change of offset skips or repeats. */
export function instantAt({ year, month, day, hour, minute, second, nanosecond }: WallTime, zone: Zone): Instant {
  const local = daysOf(year, month, day) * SECONDS_PER_DAY + hour * 3600 + minute * 60 + second;
  const { seconds } = zone.at(local - zone.at(local).seconds);
  return { nanoseconds: BigInt(local - seconds) * SECOND + BigInt(nanosecond), zone };
}
