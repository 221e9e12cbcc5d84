import { DavitError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { ValueMap } from '../base/value.ts';
import { valueFromJson } from '../base/value-json.ts';
import { MAX_LOOKUP_PASSES, MAX_LOOKUPS } from './limits.ts';
import type { LookupQuery, RenderInput } from './types.ts';

/**
 * Templates cannot wait for the cluster. So a `lookup` with no answer yet finds nothing and is noted; the noted ones
 * are fetched together, and the templates run again.
 */
export class Lookups {
  readonly #fetch: RenderInput['lookup'];
  readonly #answers = new Map<string, PromiseSettledResult<JsonObject | undefined>>();
  readonly #open = new Map<string, LookupQuery>();
  #rounds = 0;

  constructor(fetch: RenderInput['lookup']) {
    this.#fetch = fetch;
  }

  get hasOpen(): boolean {
    return this.#open.size > 0;
  }

  /** A refusal is thrown here, not when it arrives: the question may have come from a branch that is not taken. */
  answer(query: LookupQuery): ValueMap {
    if (!this.#fetch) return new Map();
    const key = JSON.stringify(query);
    const known = this.#answers.get(key);
    if (known?.status === 'rejected') throw known.reason;
    if (!known) this.#open.set(key, query);
    if (this.#answers.size + this.#open.size > MAX_LOOKUPS) throw tooMany(`more than ${MAX_LOOKUPS} different lookups`);
    return valueFromJson(known?.value ?? {}, 'int64') as ValueMap;
  }

  /** Fetches the open questions. False if nothing was found, so that the pass that asked them already was right. */
  async settle(): Promise<boolean> {
    const open = [...this.#open];
    this.#open.clear();
    if (++this.#rounds > MAX_LOOKUP_PASSES) {
      throw tooMany(`more than ${MAX_LOOKUP_PASSES} lookups that each depend on the one before`);
    }
    const results = await Promise.allSettled(open.map(async ([, query]) => this.#fetch?.(query)));
    for (const [index, result] of results.entries()) this.#answers.set(open[index]?.[0] ?? '', result);
    return results.some((result) => result.status === 'rejected' || result.value !== undefined);
  }
}

function tooMany(what: string): DavitError {
  return new DavitError('limit', `the chart makes ${what}`, {
    hint: 'look up a list once, with an empty name, and range over its items',
  });
}
