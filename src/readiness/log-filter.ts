import { compileRegex } from '../base/regex.ts';
import type { TrackingPolicy } from '../resource/tracking-policy.ts';

type LineTest = (line: string) => boolean;

/** Which of a container's lines are shown; undefined if none is. */
export function lineFilter(policy: TrackingPolicy, container: string): LineTest | undefined {
  const { skipLogs, skipLogsFor, showLogsOnlyFor } = policy;
  if (skipLogs || skipLogsFor?.includes(container) || showLogsOnlyFor?.includes(container) === false) return undefined;
  const shown = testFor(policy.showLines, container);
  const hidden = testFor(policy.hideLines, container);
  return (line) => (shown?.(line) ?? true) && !hidden?.(line);
}

function testFor(patterns: TrackingPolicy['showLines'] = {}, container: string): LineTest | undefined {
  const pattern = patterns[Object.hasOwn(patterns, container) ? container : '*'];
  if (pattern === undefined) return undefined;
  const regex = compileRegex(pattern);
  return (line) => regex.test(line);
}
