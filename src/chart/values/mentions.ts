import { groupBy } from '../../base/collections.ts';

/** Field chains such as `.Values.image.tag`, and quoted words, which `index` and schemas use. */
const MENTION = /(?:\.\w+)+|"[\w./-]+"/g;

/**
 * A test of whether `text` could read the value at `path`, under any values. `chartDepth` says how many of its first
 * keys are names of subcharts.
 */
export function indexMentions(text: string): (path: readonly string[], chartDepth: number) => boolean {
  const chains = [...new Set(text.match(MENTION))].flatMap((mention) => {
    const keys = mention.replaceAll('"', '').split('.').filter(Boolean);
    const prefixes = keys.map((_, index) => keys.slice(0, index + 1));
    return mention.startsWith('"') ? [...prefixes, [mention.slice(1, -1)]] : prefixes;
  });
  const byLastKey = groupBy(chains, (chain) => chain.at(-1));
  return (path, chartDepth) => byLastKey.get(path.at(-1))?.some((chain) => reaches(chain, path, chartDepth)) ?? false;
}

/** A chain from `.Values` must spell the whole path within its chart; one from another dot or variable, its end. */
function reaches(chain: readonly string[], path: readonly string[], chartDepth: number): boolean {
  const keys = chain.slice(chain.lastIndexOf('Values') + 1);
  const skipped = path.length - keys.length;
  if (skipped < 0 || (keys.length < chain.length && skipped > chartDepth)) return false;
  return keys.every((key, index) => key === path[skipped + index]);
}
