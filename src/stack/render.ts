import { join } from 'node:path';
import { renderWith } from '../actions/render.ts';
import { chartOf, sharedCharts, suitedTo } from './charts.ts';
import { withOverrides } from './file/layers.ts';
import { loadStack } from './file/load.ts';
import { isInstalled, select } from './file/select.ts';
import { blame } from './job.ts';
import type { RenderedRelease, StackRenderOptions } from './types.ts';

export async function renderReleases(options: StackRenderOptions): Promise<RenderedRelease[]> {
  const stack = loadStack(options);
  const loadChart = sharedCharts();
  const rendering = select(stack, options)
    .filter(isInstalled)
    .map(async (entry): Promise<RenderedRelease> => {
      const { member, path, settings } = entry;
      const given = withOverrides(settings.deployOptions(), options.overrides);
      const own = {
        release: member.name,
        namespace: member.namespace,
        chart: chartOf(stack, entry),
        noHooks: given.noHooks || given.hooks === false,
        includeCrds: given.includeCrds && !given.skipCrds,
        // Releases of one chart would write to the same files.
        outputDir: given.outputDir && join(given.outputDir, member.id.replaceAll('..', '__')),
      };
      try {
        const loaded = await loadChart(own.chart, given.source);
        return { ...member, ...(await renderWith(suitedTo(loaded, entry, { ...given, ...own }), loadChart)) };
      } catch (error) {
        throw blame(error, { member, at: () => stack.document.at(path) });
      }
    });
  // The error of the first release in order, not of the quickest.
  await Promise.allSettled(rendering);
  return Promise.all(rendering);
}
