import type { Chart } from '../chart/types.ts';
import { resolveChart } from '../registry/resolve.ts';
import { VALUE_KEYS } from './file/layers.ts';
import type { Entry, Stack } from './file/load.ts';

/** As `resolveChart`, loading each chart once however many releases use it. */
export function sharedCharts(): typeof resolveChart {
  const loaded = new Map<string, Promise<Chart>>();
  return (reference, options = {}) => {
    const key = JSON.stringify([reference, { ...options, signal: undefined }]);
    const chart = loaded.get(key) ?? resolveChart(reference, options);
    loaded.set(key, chart);
    return chart;
  };
}

export function chartOf({ document }: Stack, { member, path, settings }: Entry): string {
  const chart = settings.get('chart');
  if (chart) return chart;
  throw document.mistake(path, `release ${member.id} needs the key chart`, {
    hint: 'name a folder such as ./charts/web, repo/name, or an https or oci URL',
  });
}

/** Plain manifests take no values, so those that are meant for all releases pass them by. */
export function suitedTo<T extends object>(chart: Chart, { settings }: Entry, options: T): T {
  if (!chart.documents || settings.hasOwnValues) return options;
  return { ...options, ...Object.fromEntries(VALUE_KEYS.map((key) => [key, undefined])) };
}
