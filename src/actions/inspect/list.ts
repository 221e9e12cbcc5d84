import { abortable } from '../../base/abort.ts';
import { uniqueBy } from '../../base/collections.ts';
import { DavitError, messageOf } from '../../base/errors.ts';
import { compileRegex, type Regex } from '../../base/regex.ts';
import type { Cluster } from '../../kube/types.ts';
import type { Revision } from '../../release/history.ts';
import type { ReleaseStatus } from '../../release/record.ts';
import { ReleaseStore } from '../../release/store.ts';
import { parseLabelSelector } from '../../resource/label-selector.ts';
import type { ReleaseOptions } from '../options.ts';
import { type RevisionSummary, summaryFromLabels, takeSummaries } from './summary.ts';

export interface ListOptions extends Omit<ReleaseOptions, 'release'> {
  allNamespaces?: boolean;
  /** Default: all. With `superseded` alone, every such revision is listed, and not just each release's newest. */
  statuses?: readonly ReleaseStatus[];
  /** A Go regular expression that a part of the name must match. */
  filter?: string;
  /** A label selector for the release's labels. */
  selector?: string;
  /** Oldest first, instead of by name. */
  byDate?: boolean;
  reverse?: boolean;
  offset?: number;
  /** Default: no limit, as is 0. */
  max?: number;
  /** Leave out chart, time and description, so that no record need be fetched. */
  brief?: boolean;
}

export interface ReleaseList {
  releases: RevisionSummary[];
  /** The number of matches, before `offset` and `max`. */
  total: number;
}

function compileFilter(pattern: string): Regex {
  try {
    return compileRegex(pattern);
  } catch (cause) {
    throw new DavitError('usage', `the filter is not a regular expression: ${messageOf(cause)}`, {
      hint: "it is no glob: for names that begin with web, write '^web'",
      cause,
    });
  }
}

function compareTexts(one: string, other: string): number {
  return Number(one > other) - Number(one < other);
}

async function findMatches(cluster: Cluster, options: ListOptions): Promise<Revision[]> {
  const { statuses = [], allNamespaces, namespace, driver, signal } = options;
  const filter = options.filter ? compileFilter(options.filter) : undefined;
  const selects = options.selector ? parseLabelSelector(options.selector) : undefined;
  const store = new ReleaseStore(cluster, allNamespaces ? undefined : namespace || cluster.namespace, driver);
  const all = await (options.brief && !options.byDate ? store.revisions('', signal) : store.all(signal));
  const wantsOld = statuses.length === 1 && statuses[0] === 'superseded';
  return (wantsOld ? all : uniqueBy(all, (revision) => `${revision.namespace}/${revision.name}`))
    .filter(({ status }) => statuses.length === 0 || statuses.includes(status))
    .filter(({ name, holder }) => (filter?.test(name) ?? true) && (selects?.(holder.metadata.labels) ?? true))
    .sort((a, b) => compareTexts(a.name, b.name) || compareTexts(a.namespace, b.namespace) || a.number - b.number);
}

/** The newest revision of each release. Labels decide what is listed, so only those records are unpacked. */
export function listReleases(cluster: Cluster, options: ListOptions = {}): Promise<ReleaseList> {
  return abortable(options.signal, async () => {
    const { offset = 0, max, reverse, byDate, brief } = options;
    const pageOf = <T>(items: T[]): T[] =>
      (reverse ? items.toReversed() : items).slice(offset, max ? offset + max : undefined);
    const matches = await findMatches(cluster, options);
    const total = matches.length;
    if (byDate) {
      const timeOf = ({ updated }: RevisionSummary): number => Date.parse(updated ?? '') || 0;
      return { releases: pageOf((await takeSummaries(matches)).sort((a, b) => timeOf(a) - timeOf(b))), total };
    }
    const page = pageOf(matches.splice(0));
    return { releases: brief ? page.map(summaryFromLabels) : await takeSummaries(page), total };
  });
}
