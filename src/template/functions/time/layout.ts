import { checkShortText } from '../limits.ts';
import { MONTHS, WEEKDAYS } from './calendar.ts';
import { type Instant, type Reading, readInstant } from './instant.ts';

export const RFC3339_NANO = '2006-01-02T15:04:05.999999999Z07:00';

const ELEMENT =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|_2(?!006)|__2|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/;

/** Splits a Go time layout: literal text at the even positions, and elements such as `2006` at the odd ones. */
export function splitLayout(layout: string): string[] {
  checkShortText(layout);
  return layout.split(ELEMENT);
}

export function formatInstant(instant: Instant, layout: string): string {
  const reading = readInstant(instant);
  return splitLayout(layout)
    .map((part, index) => (index % 2 ? formatElement(part, reading) : part))
    .join('');
}

function formatElement(element: string, time: Reading): string {
  switch (element) {
    case '2006':
      return pad(time.year, 4);
    case '06':
      return pad(Math.max(time.year, 0) % 100, 2);
    case 'January':
    case 'Jan':
      return nameFor(element, MONTHS[time.month - 1]);
    case 'Monday':
    case 'Mon':
      return nameFor(element, WEEKDAYS[time.weekday]);
    case '1':
    case '01':
      return pad(time.month, element.length);
    case '2':
    case '02':
      return pad(time.day, element.length);
    case '_2':
      return String(time.day).padStart(2);
    case '002':
      return pad(time.yearDay, 3);
    case '__2':
      return String(time.yearDay).padStart(3);
    case '15':
      return pad(time.hour, 2);
    case '3':
    case '03':
      return pad(time.hour % 12 || 12, element.length);
    case '4':
    case '04':
      return pad(time.minute, element.length);
    case '5':
    case '05':
      return pad(time.second, element.length);
    case 'PM':
      return time.hour < 12 ? 'AM' : 'PM';
    case 'pm':
      return time.hour < 12 ? 'am' : 'pm';
    case 'MST':
      return time.offset.abbreviation || formatOffset('-0700', time.offset.seconds);
    default:
      return /^[.,]/.test(element)
        ? formatFraction(element, time.nanosecond)
        : formatOffset(element, time.offset.seconds);
  }
}

/** `Jan` and `Mon` stand for three letters of the name. */
export function nameFor(element: string, name = ''): string {
  return element.length === 3 ? name.slice(0, 3) : name;
}

function formatFraction(element: string, nanosecond: number): string {
  const digits = pad(nanosecond, 9).slice(0, element.length - 1);
  const shown = element.endsWith('9') ? digits.replace(/0+$/, '') : digits;
  return shown && element.charAt(0) + shown;
}

function formatOffset(element: string, seconds: number): string {
  if (seconds === 0 && element.startsWith('Z')) return 'Z';
  const minutes = Math.abs(Math.trunc(seconds / 60));
  const parts = [Math.floor(minutes / 60), minutes % 60, Math.abs(seconds) % 60];
  const sign = seconds <= -60 ? '-' : '+';
  return sign + element.slice(1).replace(/0[07]/g, () => pad(parts.shift() ?? 0, 2));
}

function pad(value: number, width: number): string {
  return (value < 0 ? '-' : '') + String(Math.abs(value)).padStart(width, '0');
}
