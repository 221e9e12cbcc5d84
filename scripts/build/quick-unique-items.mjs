import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const PAIRWISE_LOOPS = /(?<=if \(\$uniqueItems\) \{\s+)for .*?(errors\.push\(.*?\}\);).*?\}\s+\}\s+\}/s;

/**
 * An esbuild plugin. For `uniqueItems` the schema validator compares every item with every other, and it has no hook
 * for a check of our own. This finds the same two items by grouping.
 */
export const quickUniqueItems = {
  name: 'quick-unique-items',
  setup(build) {
    build.onLoad({ filter: /@cfworker[\\/]json-schema[\\/]dist[\\/]esm[\\/]validate\.js$/ }, ({ path }) => {
      const original = readFileSync(path, 'utf8');
      if (!PAIRWISE_LOOPS.test(original)) throw new Error('the schema validator checks uniqueItems in a new way');
      const changed = original.replace(
        PAIRWISE_LOOPS,
        `const groups = groupBy(instance.keys(), (index) => canonicalJson(instance[index]));
        const [j, k] = [...groups.values()].find((group) => group.length > 1) ?? [];
        if (k !== undefined) $1`,
      );
      return {
        contents: `import { groupBy } from ${JSON.stringify(resolve('src/base/collections.ts'))};
          import { canonicalJson } from ${JSON.stringify(resolve('src/base/json.ts'))};
          ${changed}`,
      };
    });
  },
};
