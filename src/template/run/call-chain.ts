import { formatPosition, type Position } from '../../base/errors.ts';
import { positionIn } from '../syntax/position.ts';
import type { Template } from '../syntax/program.ts';
import type { Entry } from './frame.ts';

/** A place in a running template. */
export interface Site {
  template: Template;
  entry: Entry;
  offset: number;
}

/** A place in a file, and the calls that led there. */
export interface Origin {
  at: Position;
  details: string[];
}

const INNER_CALLS_SHOWN = 6;
const OUTER_CALLS_SHOWN = 2;

function describePlace({ template, offset }: Site): string {
  const position = positionIn(template.source, offset);
  return position.file
    ? formatPosition(position)
    : `line ${position.line}, column ${position.column} of the text given to tpl`;
}

/** `sites` starts with the innermost, and is not empty. */
export function describeChain(sites: readonly Site[]): Origin {
  const describeCall = (at: number): string => {
    const site = sites[at] as Site;
    const callee = site.entry === 'tpl' ? describePlace(site) : JSON.stringify(site.template.name);
    return `in ${callee}, ${site.entry === 'include' ? 'included' : 'called'} from ${describePlace(sites[at + 1] as Site)}`;
  };
  const calls = sites.length - 1;
  const hidden = calls - INNER_CALLS_SHOWN - OUTER_CALLS_SHOWN;
  const details: string[] = [];
  for (let at = 0; at < calls; at++) {
    if (at === INNER_CALLS_SHOWN && hidden > 1) {
      details.push(`... ${hidden} more calls ...`);
      at += hidden;
    }
    const line = describeCall(at);
    if (line !== details.at(-1)) details.push(line);
  }
  const inFile = sites.find(({ template }) => template.source.file) ?? (sites[0] as Site);
  const at = positionIn(inFile.template.source, inFile.offset);
  return { at: { ...at, file: at.file || 'the text given to tpl' }, details };
}
