import { DavitError } from '../base/errors.ts';
import { digString } from '../base/json.ts';

export type LabelTest = (labels: unknown) => boolean;

const KEY = '[\\w./-]+';
const REQUIREMENT = new RegExp(
  `\\s*(?:!\\s*(?<absent>${KEY})|(?<key>${KEY})(?:\\s*(?<sign>==?|!=)\\s*(?<value>[\\w.-]*)|\\s+(?<set>in|notin)\\s*\\((?<values>[\\w.,\\s-]*)\\))?)\\s*(?:,(?!$)|$)`,
  'gy',
);

/** A selector as kubectl's `-l` takes it: `app=web,tier in (a,b),!legacy`. */
export function parseLabelSelector(text: string): LabelTest {
  const matches = [...text.matchAll(REQUIREMENT)];
  if (matches.length === 0 || matches.map(([whole]) => whole).join('') !== text) {
    throw new DavitError('usage', `${JSON.stringify(text)} is not a label selector`, {
      hint: 'write it as app=web, app!=web, "app in (web,api)", app or !app, with commas between requirements',
    });
  }
  const tests = matches.map(({ groups = {} }): LabelTest => {
    const { absent, key = '', sign, value, set, values = '' } = groups;
    if (absent) return (labels) => digString(labels, absent) === undefined;
    if (!sign && !set) return (labels) => digString(labels, key) !== undefined;
    const accepted: (string | undefined)[] = set ? values.split(',').map((item) => item.trim()) : [value];
    const isNegated = sign === '!=' || set === 'notin';
    return (labels) => accepted.includes(digString(labels, key)) !== isNegated;
  });
  return (labels) => tests.every((test) => test(labels));
}
