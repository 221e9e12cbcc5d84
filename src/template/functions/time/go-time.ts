import { type GoFunction, GoInt, GoObject, type Value } from '../../../base/value.ts';
import { type FunctionTable, fixed } from '../define.ts';
import { floorDivide, MONTHS, modulo, SECOND, WEEKDAYS } from './calendar.ts';
import { GoDuration, nanosecondsOf, roundTo } from './go-duration.ts';
import { type Instant, instantAt, readInstant, ZERO_TIME } from './instant.ts';
import { formatInstant, RFC3339_NANO } from './layout.ts';
import { localZone, UTC, type Zone } from './zone.ts';

export const TIME: { readonly goType: string } = { goType: 'time.Time' };
const LOCATION = { goType: '*time.Location' };

export class GoTime extends GoObject implements Instant {
  readonly goType: string = TIME.goType;
  readonly kind = 'struct';
  readonly nanoseconds: bigint;
  readonly zone: Zone;

  constructor({ nanoseconds, zone }: Instant) {
    super();
    this.nanoseconds = nanoseconds;
    this.zone = zone;
  }

  plus(nanoseconds: bigint): GoTime {
    return new GoTime({ nanoseconds: this.nanoseconds + nanoseconds, zone: this.zone });
  }

  in(zone: Zone): GoTime {
    return new GoTime({ nanoseconds: this.nanoseconds, zone });
  }

  member(name: string): GoFunction | undefined {
    const methods = methodsOf(this);
    return Object.hasOwn(methods, name) ? methods[name] : undefined;
  }

  toText(): string {
    return formatInstant(this, '2006-01-02 15:04:05.999999999 -0700 MST');
  }

  toData(): string {
    return formatInstant(this, RFC3339_NANO);
  }
}

function methodsOf(time: GoTime): FunctionTable {
  const reading = readInstant(time);
  const getter = (value: Value): GoFunction => fixed([], (): Value => value);
  const unix = (unit: bigint): GoFunction => getter(BigInt.asIntN(64, floorDivide(time.nanoseconds, unit)));
  const versus = (result: (difference: bigint) => Value): GoFunction =>
    fixed([TIME], (other: GoTime): Value => result(time.nanoseconds - other.nanoseconds));
  const shift = (by: (duration: bigint) => bigint): GoFunction =>
    fixed(['any'], (duration: Value): GoTime => time.plus(by(nanosecondsOf(duration))));
  const excess = (step: bigint): bigint => (step > 0n ? modulo(time.nanoseconds - ZERO_TIME, step) : 0n);
  return {
    Year: getter(new GoInt(reading.year)),
    Month: getter(new NamedNumber('time.Month', reading.month, MONTHS[reading.month - 1] as string)),
    Day: getter(new GoInt(reading.day)),
    Weekday: getter(new NamedNumber('time.Weekday', reading.weekday, WEEKDAYS[reading.weekday] as string)),
    YearDay: getter(new GoInt(reading.yearDay)),
    Hour: getter(new GoInt(reading.hour)),
    Minute: getter(new GoInt(reading.minute)),
    Second: getter(new GoInt(reading.second)),
    Nanosecond: getter(new GoInt(reading.nanosecond)),
    Unix: unix(SECOND),
    UnixMilli: unix(1_000_000n),
    UnixMicro: unix(1000n),
    UnixNano: unix(1n),
    IsZero: getter(time.nanoseconds === ZERO_TIME),
    IsDST: getter(reading.offset.isDst),
    String: fixed([], (): string => time.toText()),
    Format: fixed(['string'], (layout: string): string => formatInstant(time, layout)),
    UTC: getter(time.in(UTC)),
    Local: fixed([], (): GoTime => time.in(localZone())),
    Location: getter(new GoLocation(time.zone)),
    In: fixed([LOCATION], ({ zone }: GoLocation): GoTime => time.in(zone)),
    Before: versus((difference) => difference < 0n),
    After: versus((difference) => difference > 0n),
    Equal: versus((difference) => difference === 0n),
    Compare: versus((difference) => new GoInt(Math.sign(Number(difference)))),
    Sub: versus((difference) => new GoDuration(difference)),
    Add: shift((duration) => duration),
    Truncate: shift((step) => -excess(step)),
    Round: shift((step) => roundTo(excess(step), step) - excess(step)),
    AddDate: fixed(['int', 'int', 'int'], (years: number, months: number, days: number): GoTime => {
      const date = { year: reading.year + years, month: reading.month + months, day: reading.day + days };
      return new GoTime(instantAt({ ...reading, ...date }, time.zone));
    }),
  };
}

/** A value whose only method is `String`. */
abstract class Stringer extends GoObject {
  member(name: string): GoFunction | undefined {
    return name === 'String' ? fixed([], (): string => this.toText()) : undefined;
  }
}

class NamedNumber extends Stringer {
  readonly goType: string;
  readonly kind = 'int';
  private readonly value: GoInt;
  private readonly name: string;

  constructor(goType: string, value: number, name: string) {
    super();
    this.goType = goType;
    this.value = new GoInt(value);
    this.name = name;
  }

  toText(): string {
    return this.name;
  }

  toData(): GoInt {
    return this.value;
  }

  override underlying(): GoInt {
    return this.value;
  }
}

class GoLocation extends Stringer {
  readonly goType = LOCATION.goType;
  readonly kind = 'ptr';
  readonly zone: Zone;

  constructor(zone: Zone) {
    super();
    this.zone = zone;
  }

  toText(): string {
    return this.zone.name;
  }

  toData(): Value {
    return new Map();
  }
}
