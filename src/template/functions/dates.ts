import { GoInt, type Value } from '../../base/value.ts';
import { parseDecimalInteger } from './cast.ts';
import { type FunctionTable, fixed, recover } from './define.ts';
import { forShortText } from './limits.ts';
import { floorDivide, SECOND } from './time/calendar.ts';
import { formatNanoseconds, GoDuration, HOUR, MINUTE, parseNanoseconds, roundTo } from './time/go-duration.ts';
import { GoTime, TIME } from './time/go-time.ts';
import { ZERO_TIME } from './time/instant.ts';
import { formatInstant } from './time/layout.ts';
import { parseInstant } from './time/parse-time.ts';
import { findZone, localZone, UTC } from './time/zone.ts';

const HTML_DATE = '2006-01-02';

const dateInZone = fixed(['string', 'any', 'string'], format);
const dateModify = fixed(
  ['string', TIME],
  (change: string, time: GoTime): GoTime => time.plus(lenientDuration(change)),
);
const mustDateModify = fixed(
  ['string', TIME],
  (change: string, time: GoTime): GoTime => time.plus(parseNanoseconds(change)),
);

export const DATE_FUNCTIONS: FunctionTable = forShortText({
  now: fixed([], now),
  date: fixed(['string', 'any'], (layout: string, time: Value): string => format(layout, time, 'Local')),
  dateInZone,
  date_in_zone: dateInZone,
  htmlDate: fixed(['any'], (time: Value): string => format(HTML_DATE, time, 'Local')),
  htmlDateInZone: fixed(['any', 'string'], (time: Value, zone: string): string => format(HTML_DATE, time, zone)),
  dateModify,
  date_modify: dateModify,
  mustDateModify,
  must_date_modify: mustDateModify,
  toDate: fixed(
    ['string', 'string'],
    (layout: string, text: string): GoTime =>
      recover(
        () => parse(layout, text),
        () => new GoTime({ nanoseconds: ZERO_TIME, zone: UTC }),
      ),
  ),
  mustToDate: fixed(['string', 'string'], parse),
  unixEpoch: fixed([TIME], (time: GoTime): string => String(floorDivide(time.nanoseconds, SECOND))),
  ago: fixed(['any'], (time: Value): string => new GoDuration(roundTo(since(toTime(time)), SECOND)).toText()),
  duration: fixed(['any'], (given: Value): string => {
    const seconds = typeof given === 'string' ? parseDecimalInteger(given) : given;
    return formatNanoseconds(typeof seconds === 'bigint' ? BigInt.asIntN(64, seconds * SECOND) : 0n);
  }),
  durationRound: fixed(['any'], durationRound),
});

function now(): GoTime {
  // The global would load the same module, but past the launcher, and so without Node's code cache.
  const { performance } = require('node:perf_hooks') as typeof import('node:perf_hooks');
  const nanoseconds = BigInt(Math.round((performance.timeOrigin + performance.now()) * 1e6));
  return new GoTime({ nanoseconds, zone: localZone() });
}

function since(time: GoTime): bigint {
  return new GoDuration(now().nanoseconds - time.nanoseconds).toData();
}

/** An int or int64 counts seconds since 1970. Anything else, even a float or a string, means now. */
function toTime(value: Value): GoTime {
  if (value instanceof GoTime) return value;
  const seconds = value instanceof GoInt && value.goType === 'int' ? value.value : value;
  return typeof seconds === 'bigint' ? new GoTime({ nanoseconds: seconds * SECOND, zone: UTC }) : now();
}

function format(layout: string, time: Value, zone: string): string {
  return formatInstant(toTime(time).in(findZone(zone) ?? UTC), layout);
}

function parse(layout: string, text: string): GoTime {
  return new GoTime(parseInstant(layout, text, localZone()));
}

function lenientDuration(text: string): bigint {
  return recover(
    () => parseNanoseconds(text),
    () => 0n,
  );
}

function durationRound(given: Value): string {
  const signed = typeof given === 'string' ? lenientDuration(given) : given instanceof GoTime ? since(given) : given;
  if (typeof signed !== 'bigint') return '0s';
  const length = signed < 0n ? -signed : signed;
  const day = 24n * HOUR;
  const units = { y: 365n * day, mo: 30n * day, d: day, h: HOUR, m: MINUTE, s: SECOND };
  const unit = Object.entries(units).find(([, size]) => length > size);
  return unit ? `${length / unit[1]}${unit[0]}` : '0s';
}
