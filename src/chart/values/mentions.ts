import { groupBy } from '../../base/collections.ts';

export interface ValuePlace {
  path: readonly string[];
  /** How many of the first keys are names of subcharts. */
  chartDepth: number;
}

/** Those of `places` that none of `texts` could read, under any values, by a field chain or a quoted key. */
export function withoutMentioned<Place extends ValuePlace>(
  places: readonly Place[],
  texts: readonly string[],
): Place[] {
  const keys = places.map(({ path }) => (path.at(-1) ?? '').replace(/\W/g, '\\$&')).join('|');
  // A key is found first, and the chain that leads to it by looking back, as most of the text is of no interest.
  const mention = new RegExp(String.raw`\.(?:${keys})(?!\w)(?<=((?:\.\w+){1,50}))|"(${keys})[".]`, 'g');
  const chains = texts.flatMap((text) =>
    Array.from(text.matchAll(mention), ([, fields, quoted = '']) => (fields ? fields.slice(1).split('.') : [quoted])),
  );
  const byLastKey = groupBy(chains, (chain) => chain.at(-1));
  return places.filter((place) => !byLastKey.get(place.path.at(-1))?.some((chain) => reaches(chain, place)));
}

/** A chain from `.Values` must spell the whole path within its chart; one from another dot or variable, its end. */
function reaches(chain: readonly string[], { path, chartDepth }: ValuePlace): boolean {
  const keys = chain.slice(chain.lastIndexOf('Values') + 1);
  const skipped = path.length - keys.length;
  if (skipped < 0 || (keys.length < chain.length && skipped > chartDepth)) return false;
  return keys.every((key, index) => key === path[skipped + index]);
}
