import type { Plan } from '../../index.ts';

/** In a Mermaid label, `#35;` stands for the character of that number. */
function quoted(text: string): string {
  return `"${text.replace(/[^\w ./:,'-]/gu, (character) => `#${character.codePointAt(0)};`)}"`;
}

/** The lines of the plan's steps and edges. `prefix` keeps the nodes of several plans apart. */
export function graphLines({ steps }: Plan, prefix = 's'): string[] {
  const nodes = steps.map(
    ({ id, label, gate }) => `  ${prefix}${id}${gate ? `([${quoted(label)}])` : `[${quoted(label)}]`}`,
  );
  const edges = steps.flatMap(({ id, after }) =>
    after.map((edge) => `  ${prefix}${edge.id} -->${edge.reason ? `|${quoted(edge.reason)}|` : ''} ${prefix}${id}`),
  );
  return [...nodes, ...edges];
}

/** The order of the plan's steps, as a Mermaid flowchart. */
export function planGraph(plan: Plan): string {
  return ['flowchart TD', ...graphLines(plan)].join('\n');
}
