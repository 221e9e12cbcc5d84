/** Where each chart's text is in a YAML index, so that one chart can be read without parsing the others. */
export interface IndexSections {
  /** The index without its charts. */
  frame: Buffer;
  /** Each is a YAML map from a chart's name to its versions. */
  charts: Map<string, Buffer>;
}

const NEWLINE = 0x0a;
const SPACE = 0x20;
const DASH = 0x2d;
/** What starts a line that says nothing: its end, or a comment. */
const BLANK = [NEWLINE, 0x0d, 0x23, undefined];
const ENTRIES = /^(["']?)entries\1: *\r?\n?$/;
const CHART = /^(["']?)(\w[\w.+/-]*)\1:(?: *| +\[\] *| +null)\r?\n?$/;

/**
 * Splits an index in the block layout that index generators write. They indent every line of a value further than the
 * chart's name, so no value can pass for a chart. Gives undefined for any other layout.
 */
export function splitIndex(index: Buffer): IndexSections | undefined {
  const charts = new Map<string, Buffer>();
  let bodyStart = -1;
  let bodyEnd = index.length;
  let chartIndent = 0;
  let chart: { name: string; start: number } | undefined;

  for (let start = 0, end = 0; start < index.length; start = end) {
    end = index.indexOf(NEWLINE, start) + 1 || index.length;
    let first = start;
    while (index[first] === SPACE) first++;
    const indent = first - start;
    if (bodyStart < 0) {
      if (indent === 0 && ENTRIES.test(index.toString('latin1', start, end))) bodyStart = end;
      continue;
    }
    if ((chart && indent > chartIndent) || BLANK.includes(index[first])) continue;
    if (indent === 0) {
      bodyEnd = start;
      break;
    }
    chartIndent ||= indent;
    if (chart && indent === chartIndent && index[first] === DASH) continue;

    const name = indent === chartIndent ? CHART.exec(index.toString('latin1', first, end))?.[2] : undefined;
    if (name === undefined || charts.has(name) || name === chart?.name) return undefined;
    if (chart) charts.set(chart.name, index.subarray(chart.start, start));
    chart = { name, start };
  }
  if (!chart) return undefined;
  charts.set(chart.name, index.subarray(chart.start, bodyEnd));
  return { frame: Buffer.concat([index.subarray(0, bodyStart), index.subarray(bodyEnd)]), charts };
}
