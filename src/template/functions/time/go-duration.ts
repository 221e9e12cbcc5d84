import { type GoFunction, GoInt, GoObject, type Value } from '../../../base/value.ts';
import { quote } from '../../fmt/index.ts';
import { typeOf } from '../../reflect.ts';
import { MAX_INT64, MIN_INT64 } from '../cast.ts';
import { fixed } from '../define.ts';
import { SECOND } from './calendar.ts';

export const HOUR = 3_600_000_000_000n;
export const MINUTE = 60_000_000_000n;
const MILLISECOND = 1_000_000n;
const MICROSECOND = 1000n;

const UNITS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: MICROSECOND,
  µs: MICROSECOND,
  μs: MICROSECOND,
  ms: MILLISECOND,
  s: SECOND,
  m: MINUTE,
  h: HOUR,
};
const TERM = /(?=\.?\d)0*(\d{0,19})(?!\d)(?:\.(\d*))?([nu\u00b5\u03bcm]?s|m|h)/gy;

/** `time.ParseDuration`, exact to the nanosecond. */
export function parseNanoseconds(text: string): bigint {
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0n;
  let total = 0n;
  let read = 0;
  for (const [term, whole = '', fraction = '', name = ''] of unsigned.matchAll(TERM)) {
    const unit = UNITS[name] as bigint;
    const digits = fraction.slice(0, 18);
    total += BigInt(whole) * unit + BigInt(Math.trunc(Number(digits) * (Number(unit) / 10 ** digits.length)));
    read += term.length;
  }
  if (text.startsWith('-')) total = -total;
  if (read === 0 || read < unsigned.length || total !== clamp(total)) {
    throw new Error(`time: invalid duration ${quote(text)}`);
  }
  return total;
}

/** As Go prints a duration: `1h2m0.5s`, `1.5ms`. */
export function formatNanoseconds(value: bigint): string {
  if (value < 0n) return `-${formatNanoseconds(-value)}`;
  if (value === 0n) return '0s';
  if (value < MICROSECOND) return `${value}ns`;
  if (value < MILLISECOND) return `${inUnits(value, MICROSECOND)}µs`;
  if (value < SECOND) return `${inUnits(value, MILLISECOND)}ms`;
  const hours = value >= HOUR ? `${value / HOUR}h` : '';
  const minutes = value >= MINUTE ? `${(value % HOUR) / MINUTE}m` : '';
  return `${hours}${minutes}${inUnits(value % MINUTE, SECOND)}s`;
}

function inUnits(value: bigint, unit: bigint): string {
  const fraction = String(unit + (value % unit)).slice(1);
  return `${value / unit}.${fraction}`.replace(/\.?0*$/, '');
}

function clamp(value: bigint): bigint {
  return value > MAX_INT64 ? MAX_INT64 : value < MIN_INT64 ? MIN_INT64 : value;
}

/** To the nearest multiple, and away from zero from halfway. */
export function roundTo(value: bigint, step: bigint): bigint {
  return step > 0n ? value - (value % step) + (((value % step) * 2n) / step) * step : value;
}

/** A method's argument: a duration, or a number of nanoseconds written in the template. */
export function nanosecondsOf(value: Value): bigint {
  if (value instanceof GoDuration) return value.toData();
  if (value instanceof GoInt) return value.value;
  if (Number.isInteger(value)) return BigInt(value as number);
  throw new Error(`wrong type for value; expected time.Duration; got ${typeOf(value)}`);
}

export class GoDuration extends GoObject {
  readonly goType = 'time.Duration';
  readonly kind = 'int64';
  private readonly value: bigint;

  constructor(nanoseconds: bigint) {
    super();
    this.value = clamp(nanoseconds);
  }

  member(name: string): GoFunction | undefined {
    const { value } = this;
    const whole = (unit: bigint): GoFunction => fixed([], (): bigint => value / unit);
    const fractional = (unit: bigint): GoFunction =>
      fixed([], (): number => Number(value / unit) + Number(value % unit) / Number(unit));
    switch (name) {
      case 'Hours':
        return fractional(HOUR);
      case 'Minutes':
        return fractional(MINUTE);
      case 'Seconds':
        return fractional(SECOND);
      case 'Milliseconds':
        return whole(MILLISECOND);
      case 'Microseconds':
        return whole(MICROSECOND);
      case 'Nanoseconds':
        return whole(1n);
      case 'String':
        return fixed([], (): string => this.toText());
      case 'Abs':
        return fixed([], (): GoDuration => new GoDuration(value < 0n ? -value : value));
      case 'Round':
        return fixed(['any'], (step: Value): GoDuration => new GoDuration(roundTo(value, nanosecondsOf(step))));
      case 'Truncate':
        return fixed(['any'], (given: Value): GoDuration => {
          const step = nanosecondsOf(given);
          return new GoDuration(step > 0n ? value - (value % step) : value);
        });
      default:
        return undefined;
    }
  }

  toText(): string {
    return formatNanoseconds(this.value);
  }

  toData(): bigint {
    return this.value;
  }

  override underlying(): bigint {
    return this.value;
  }
}
