import type { ErrorDetails } from '../base/errors.ts';

export interface SandboxOptions {
  /** Where the kubeconfig and the sandbox's data go. Default: a temporary folder, or with `detach` one in the cache. */
  dir?: string;
  /** Call admission webhooks. Off by default, as no pod runs to serve a chart's. */
  webhooks?: boolean;
  /** Log the requests made with the sandbox's kubeconfig. */
  audit?: boolean;
  /** Keep running after this process ends, until `stopSandbox`. */
  detach?: boolean;
  /** Gives up starting. */
  signal?: AbortSignal;
  /** Told of slow steps, such as the first install of the programs. */
  onProgress?: (message: string) => void;
}

/** A running control plane with simulated nodes. */
export interface Sandbox {
  readonly dir: string;
  /** The path of a kubeconfig with every right. */
  readonly kubeconfig: string;
  /** The path of the audit log, one JSON event a line, if `audit` was set. */
  readonly auditLog: string | undefined;
  /** Ends every process and removes the sandbox's files. */
  stop(): Promise<void>;
}

export type ProgramName = 'etcd' | 'kube-apiserver' | 'kube-controller-manager' | 'kube-scheduler';

export type Programs = Readonly<Record<ProgramName, string>>;

/** What the supervisor is asked to run. */
export interface SupervisorOrder {
  dir: string;
  /** The folder itself goes when the sandbox does. */
  temporary: boolean;
  programs: Programs;
  webhooks: boolean;
  audit: boolean;
  detach: boolean;
}

export type SupervisorReply =
  { ready: true } | ({ ready: false; message: string } & Pick<ErrorDetails, 'hint' | 'details'>);
