import { DavitError, isDavitError, messageOf } from '../../base/errors.ts';
import { compileRegex } from '../../base/regex.ts';
import { type Constraint, parseVersion, satisfies } from '../../base/semver/index.ts';
import type { ChartSourceOptions } from '../types.ts';
import { constraintFor } from '../versions.ts';
import { type Catalog, type CatalogEntry, catalogOf } from './catalog.ts';
import { type NamedRepository, withAccess } from './config.ts';
import { savedIndex } from './index-store.ts';
import { configuredRepositories } from './manage.ts';

export interface SearchOptions extends Pick<ChartSourceOptions, 'version' | 'devel' | 'signal' | 'onProgress'> {
  /** The query is a Go regular expression. */
  regexp?: boolean;
  /** Give every version that fits, not only the newest. */
  versions?: boolean;
}

export interface SearchResult {
  /** `repository/chart`. */
  name: string;
  version: string;
  appVersion: string;
  description: string;
}

/** Where in the text the query is first found, or -1. */
type Finder = (text: string) => number;

/** Helm searches a version's fields as one text with this between them, which regular expressions rely on. */
const SEPARATOR = '\v';

/** Searches the saved indexes. Matches in a name come first, then those in a description, then those in keywords. */
export async function searchRepositories(query = '', options: SearchOptions = {}): Promise<SearchResult[]> {
  const find = finderFor(query, options.regexp);
  const constraint = constraintFor(options);
  const ranked: (SearchResult & { rank: number })[] = [];
  for (const repository of configuredRepositories()) {
    for (const [chart, entries] of await readCatalog(repository, options)) {
      const name = `${repository.name}/${chart}`;
      const matches = entries
        .map((entry) => ({ entry, rank: rankOf([chart, name, entry.description, entry.keywords], find) }))
        .filter(({ rank }) => rank >= 0)
        .sort((a, b) => a.rank - b.rank);
      for (const { entry, rank } of matches) {
        if (!fits(entry, constraint)) continue;
        ranked.push({
          name,
          version: entry.version,
          appVersion: entry.appVersion,
          description: entry.description,
          rank,
        });
        if (!options.versions) break;
      }
    }
  }
  ranked.sort((a, b) => a.rank - b.rank || Number(a.name > b.name) - Number(a.name < b.name));
  return ranked.map(({ rank: _rank, ...result }) => result);
}

async function readCatalog(repository: NamedRepository, { signal, onProgress }: SearchOptions): Promise<Catalog> {
  try {
    return catalogOf(repository.name, await savedIndex(withAccess(repository, { signal, onProgress })));
  } catch (error) {
    if (!isDavitError(error) || error.code === 'aborted') throw error;
    const message = `${repository.name} was not searched: ${error.message}; run: davit repo update ${repository.name}`;
    onProgress?.({ type: 'warning', message });
    return [];
  }
}

function finderFor(query: string, isRegexp = false): Finder {
  const word = query.toLowerCase();
  if (!isRegexp) return (text) => text.toLowerCase().indexOf(word);
  try {
    const regex = compileRegex(query);
    return (text) => {
      const [first] = regex.matches(text);
      return first?.start ?? -1;
    };
  } catch (cause) {
    throw new DavitError('usage', messageOf(cause), {
      hint: 'leave out --regexp to search for the text itself',
      cause,
    });
  }
}

/** The number of the field where the match starts, or -1. */
function rankOf(fields: readonly string[], find: Finder): number {
  const text = fields.join(SEPARATOR);
  const place = find(text);
  return place < 0 ? -1 : text.slice(0, place).split(SEPARATOR).length - 1;
}

function fits(entry: CatalogEntry, constraint: Constraint): boolean {
  const version = parseVersion(entry.version);
  return version !== undefined && satisfies(version, constraint);
}
