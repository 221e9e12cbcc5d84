import { digString } from '../base/json.ts';
import type { KubeObject } from '../base/object.ts';

export function isWarning(event: KubeObject): boolean {
  return event.type === 'Warning';
}

/** When it last happened. The two event APIs fill in different fields. */
export function timeOfEvent(event: KubeObject): number {
  const time =
    digString(event, 'series', 'lastObservedTime') ??
    digString(event, 'lastTimestamp') ??
    digString(event, 'eventTime') ??
    event.metadata.creationTimestamp;
  return Date.parse(time ?? '');
}

export function oldestFirst(events: readonly KubeObject[]): KubeObject[] {
  return events.toSorted((a, b) => timeOfEvent(a) - timeOfEvent(b));
}

/** `Pod web-0`. */
export function subjectOf(event: KubeObject): string {
  return `${digString(event, 'involvedObject', 'kind')} ${digString(event, 'involvedObject', 'name')}`;
}
