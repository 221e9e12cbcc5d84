export const SECOND = 1_000_000_000n;
export const SECONDS_PER_DAY = 86_400;
export const MONTHS: readonly string[] =
  'January February March April May June July August September October November December'.split(' ');
export const WEEKDAYS: readonly string[] = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** The Gregorian calendar repeats every 400 years, which lets `Date` serve far beyond its own range. */
const CYCLE_YEARS = 400;
const CYCLE_DAYS = 146_097;
const MS_PER_DAY = SECONDS_PER_DAY * 1000;

export interface CalendarDate {
  year: number;
  /** From 1. */
  month: number;
  day: number;
  /** Sunday is 0. */
  weekday: number;
  /** From 1. */
  yearDay: number;
}

/** Days since 1970. A month or day out of range carries over. */
export function daysOf(year: number, month: number, day: number): number {
  const months = year * 12 + month - 1 - 2000 * 12;
  const cycles = Math.floor(months / (CYCLE_YEARS * 12));
  return Date.UTC(2000, months - cycles * CYCLE_YEARS * 12) / MS_PER_DAY + cycles * CYCLE_DAYS + day - 1;
}

export function dateOf(days: number): CalendarDate {
  const cycles = Math.floor(days / CYCLE_DAYS);
  const date = new Date((days - cycles * CYCLE_DAYS) * MS_PER_DAY);
  const year = date.getUTCFullYear() + cycles * CYCLE_YEARS;
  return {
    year,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    weekday: date.getUTCDay(),
    yearDay: days - daysOf(year, 1, 0),
  };
}

/** The remainder that is never negative. */
export function modulo(value: bigint, divisor: bigint): bigint {
  return ((value % divisor) + divisor) % divisor;
}

export function floorDivide(value: bigint, divisor: bigint): bigint {
  return (value - modulo(value, divisor)) / divisor;
}
