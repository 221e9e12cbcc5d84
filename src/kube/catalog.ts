import { isDavitError } from '../base/errors.ts';
import { groupOf, type ObjectRef } from '../base/object.ts';
import { builtinEndpoint, type Endpoint } from './builtin-kinds.ts';
import { readDiscovery } from './read-discovery.ts';
import type { Transport } from './transport.ts';
import { type Discovery, isKubeError, KubeError } from './types.ts';
import { backoff, unlessAborted } from './waiting.ts';

/** Discovery lags a little behind a CRD's becoming Established. About 7 s in all, for a busy server. */
const NEW_KIND_TRIES = 12;
/** An aggregated API that is down may be restarting. About 10 s in all. */
const UNAVAILABLE_TRIES = 13;

export type Kind = Pick<ObjectRef, 'apiVersion' | 'kind'>;

/** Keeps the latest discovery, and says where a kind is served. */
export class Catalog {
  readonly #transport: Transport;
  readonly #server: string;
  #latest: Promise<Discovery> | undefined;
  /** A read that has not begun, so it is fresh enough for everyone who asks until it does. */
  #next: Promise<Discovery> | undefined;

  constructor(transport: Transport, server: string) {
    this.#transport = transport;
    this.#server = server;
  }

  async discovery({ refresh, signal }: { refresh?: boolean; signal?: AbortSignal } = {}): Promise<Discovery> {
    for (;;) {
      try {
        return await unlessAborted((!refresh && this.#latest) || this.#readAfresh(), signal);
      } catch (error) {
        // A shared read has no signal and so gives up in the end; a caller who has one decides for itself.
        if (!signal || signal.aborted || !isDavitError(error, 'timeout')) throw error;
      }
    }
  }

  /** Undefined if the kind is not served. `tries` counts the looks at discovery before that is believed. */
  async find({ apiVersion, kind }: Kind, signal?: AbortSignal, tries = 2): Promise<Endpoint | undefined> {
    const builtin = builtinEndpoint(apiVersion, kind);
    if (builtin) return builtin;
    for (let look = this.#latest ? 1 : 2; ; look++) {
      const discovery = await this.discovery({ refresh: look > 1, signal });
      const found = discovery.find(apiVersion, kind);
      const down = discovery.unavailable.includes(apiVersion);
      if (found || (!down && look >= tries)) return found;
      if (look >= UNAVAILABLE_TRIES) throw unavailable(apiVersion);
      if (look > 1) await this.#transport.pause(backoff(look - 1), signal);
    }
  }

  /** Gives discovery some seconds to list a new kind. */
  async awaitKind(kind: Kind, signal?: AbortSignal): Promise<void> {
    try {
      await this.find(kind, signal, NEW_KIND_TRIES);
    } catch (error) {
      // An APIService has the same group and version, and what needs the kind will report that.
      if (!isKubeError(error, 503)) throw error;
    }
  }

  /** For a write, which cannot do without the kind. */
  async require(kind: Kind, { signal, dryRun }: { signal?: AbortSignal; dryRun?: boolean }): Promise<Endpoint> {
    const found = await this.find(kind, signal, dryRun ? undefined : NEW_KIND_TRIES);
    if (found) return found;
    const other = (await this.discovery({ signal })).findInGroup(groupOf(kind.apiVersion), kind.kind);
    throw new KubeError(
      404,
      { reason: 'NoKindMatch', message: `the cluster does not serve the kind ${kind.kind} in ${kind.apiVersion}` },
      { hint: other ? `it serves that kind in ${other.apiVersion}` : 'install its CustomResourceDefinition first' },
    );
  }

  #readAfresh(): Promise<Discovery> {
    const begin = (): Promise<Discovery> => {
      const read = readDiscovery(this.#transport, this.#server);
      this.#next = undefined;
      this.#latest = read;
      read.catch(() => {
        if (this.#latest === read) this.#latest = undefined;
      });
      return read;
    };
    this.#next ??= Promise.resolve(this.#latest).then(begin, begin);
    return this.#next;
  }
}

function unavailable(apiVersion: string): KubeError {
  return new KubeError(
    503,
    { reason: 'ServiceUnavailable', message: `the API ${apiVersion} is registered but does not answer` },
    { hint: 'check its APIService and the pods behind it' },
  );
}
