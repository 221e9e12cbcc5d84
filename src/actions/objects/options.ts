import type { OperationOptions, RevisionOptions } from '../options.ts';

/** An object of the caller's own type, such as an interface or a client library's model. Its form is checked on use. */
export interface ObjectLike {
  apiVersion?: string;
  kind?: string;
  metadata?: object;
}

/** What every verb for objects takes. */
export interface ObjectOptions extends Pick<OperationOptions, 'signal' | 'timeoutMs'> {
  /** For a namespaced object that names none. Default: the connection's. */
  namespace?: string;
}

export interface WriterOptions {
  /** The name under which Kubernetes notes the fields that are written. Default: `davit`. */
  fieldManager?: string;
}

/** For the verbs that make a plan and run it. */
export interface RunPlanOptions
  extends ObjectOptions,
    Pick<OperationOptions, 'wait' | 'logs' | 'showSecrets' | 'onEvent' | 'confirm'> {}

export interface ApplyOptions
  extends RunPlanOptions,
    WriterOptions,
    Pick<RevisionOptions, 'takeOwnership' | 'recreateImmutable' | 'allowDataLoss'> {}

export const DEFAULT_FIELD_MANAGER = 'davit';
