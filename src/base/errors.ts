/** What kind of thing went wrong. Match on this, never on the message. */
export type ErrorCode =
  | 'usage'
  | 'file'
  | 'limit'
  | 'yaml'
  | 'template'
  | 'values'
  | 'chart'
  | 'manifest'
  | 'registry'
  | 'secret'
  | 'stack'
  | 'sandbox'
  | 'kubeconfig'
  | 'connection'
  | 'forbidden'
  | 'api'
  | 'release-not-found'
  | 'release-record'
  | 'locked'
  | 'ownership'
  | 'conflict'
  | 'rejected'
  | 'immutable'
  | 'data-loss'
  | 'stale-plan'
  | 'not-ready'
  | 'timeout'
  | 'aborted';

export interface Position {
  file: string;
  line?: number;
  column?: number;
}

export interface ErrorDetails {
  at?: Position;
  /** What to do about it. */
  hint?: string;
  /** Further lines: an include chain, events, log lines, one line for each of several faults. */
  details?: readonly string[];
  cause?: unknown;
}

/** Every expected failure. Only the CLI formats it. */
export class DavitError extends Error {
  override readonly name = 'DavitError';
  readonly code: ErrorCode;
  readonly at: Position | undefined;
  readonly hint: string | undefined;
  readonly details: readonly string[];

  constructor(code: ErrorCode, message: string, extra: ErrorDetails = {}) {
    super(message, { cause: extra.cause });
    this.code = code;
    this.at = extra.at;
    this.hint = extra.hint;
    this.details = extra.details ?? [];
  }
}

/** By name, because each command's bundle has its own copy of the class. */
export function isDavitError(error: unknown, code?: ErrorCode): error is DavitError {
  return (
    error instanceof Error && error.name === 'DavitError' && (code === undefined || (error as DavitError).code === code)
  );
}

/** The same failure, with another place, hint or details. */
export function amended({ code, message, at, hint, details }: DavitError, changes: ErrorDetails): DavitError {
  return new DavitError(code, message, { at, hint, details, ...changes });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function formatPosition({ file, line, column }: Position): string {
  return [file, line, column].filter((part) => part !== undefined).join(':');
}
