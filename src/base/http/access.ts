export interface DownloadProgress {
  type: 'download';
  source: string;
  received: number;
  total: number | undefined;
  done: boolean;
}

/** How to reach a web server. */
export interface HttpAccess {
  /** Trust only the authorities in this PEM file. Default: those of the system. */
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  insecureSkipTlsVerify?: boolean;
  signal?: AbortSignal;
  onProgress?: (event: DownloadProgress) => void;
}
