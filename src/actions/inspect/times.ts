import type { Instant } from '../../template/functions/time/instant.ts';
import { formatInstant, RFC3339_NANO } from '../../template/functions/time/layout.ts';
import { parseInstant } from '../../template/functions/time/parse-time.ts';
import { localZone } from '../../template/functions/time/zone.ts';

export function instantOf(time: string | undefined): Instant | undefined {
  // Go's zero time stands for "never".
  if (!time || time.startsWith('0001-')) return undefined;
  try {
    return parseInstant(RFC3339_NANO, time, localZone());
  } catch {
    return undefined;
  }
}

/** A record's time in a Go layout, by default as Helm writes it in JSON. Undefined if it is not set. */
export function formatRecordTime(time: string | undefined, layout: string = RFC3339_NANO): string | undefined {
  const instant = instantOf(time);
  return instant && formatInstant(instant, layout);
}
