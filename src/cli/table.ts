import { type Command, InvalidArgumentError, Option } from 'commander';
import { type Json, stringifyJson, writeJsonAsYaml } from '../index.ts';
import { plain, print } from './terminal.ts';

export type OutputFormat = 'table' | 'json' | 'yaml';

/** The first row is the heading, if there is one. */
export type Rows = readonly (readonly (string | number)[])[];

const ELLIPSIS = '...';

export function addOutputFlag(command: Command): Command {
  const option = new Option('-o, --output <format>', 'the form of the result');
  return command.addOption(option.choices(['table', 'json', 'yaml']).default('table'));
}

export function addColumnWidthFlag(command: Command, standard: number): Command {
  const parse = (text: string): number => {
    if (/^\d+$/.test(text)) return Number(text);
    throw new InvalidArgumentError('It must be a whole number.');
  };
  return command.option('--max-col-width <width>', "cut the table's cells to this width; 0 does not", parse, standard);
}

/** As Helm prints tables: padded cells with a tab between them, so that `cut` and `awk` work. Cells are made harmless. */
export function formatTable(rows: Rows, maxColumnWidth: number = Infinity): string {
  const cells = rows.map((row) => row.map((cell) => shorten(plain(String(cell).replace(/\s/g, ' ')), maxColumnWidth)));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const padded = (cell: string[], column: number): string =>
    cell.join('') + ' '.repeat((widths[column] ?? 0) - cell.length);
  return cells.map((row) => row.map(padded).join('\t')).join('\n');
}

/** The characters of a cell, cut to that width. */
function shorten(text: string, width: number): string[] {
  const characters = [...text];
  if (width <= ELLIPSIS.length || characters.length <= width) return characters;
  return [...characters.slice(0, width - ELLIPSIS.length), ...ELLIPSIS];
}

/** Prints `data` as JSON or YAML, or else the text that `table` gives, unless that is empty. */
export function printAs(format: OutputFormat, data: Json, table: () => string): void {
  if (format === 'yaml') {
    process.stdout.write(writeJsonAsYaml(data));
    return;
  }
  // What JSON leaves unescaped, `plain` writes as JSON's own escapes.
  const text = format === 'json' ? plain(stringifyJson(data)) : table();
  if (text) print(text);
}
