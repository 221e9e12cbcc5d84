import { DavitError } from './errors.ts';
import { isJsonObject } from './json.ts';

/** Names that callers take for options, each group with what to do instead. */
export type Misnomers = readonly (readonly [names: readonly string[], hint: string])[];

/** Refuses options that would be ignored or misread. `lists` names those that must be arrays. */
export function checkOptions(options: unknown, misnomers: Misnomers, lists: readonly string[]): void {
  if (!isJsonObject(options)) throw new DavitError('usage', 'the options must be an object');
  for (const [names, hint] of misnomers) {
    const name = names.find((key) => options[key]);
    if (name) throw new DavitError('usage', `there is no option ${name}`, { hint });
  }
  const name = lists.find((key) => options[key] !== undefined && !Array.isArray(options[key]));
  if (name) throw new DavitError('usage', `the option ${name} must be an array`);
}
