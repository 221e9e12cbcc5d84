import type { DownloadProgress, HttpAccess } from '../base/http/access.ts';

/** What happens while charts are fetched. No event holds a credential. */
export type ChartProgress = DownloadProgress | { type: 'warning'; message: string };

/** How to reach a chart repository or an OCI registry. These win over Helm's configuration files. */
export interface AccessOptions extends HttpAccess {
  username?: string;
  password?: string;
  /** Send the credentials also to another host that the repository's index, or a registry without TLS, names. */
  passCredentials?: boolean;
  /** Talk to OCI registries without TLS. */
  plainHttp?: boolean;
  onProgress?: (event: ChartProgress) => void;
}

export interface VerifyOptions {
  /** Accept a chart only with a provenance file that a key in the keyring signed. */
  verify?: boolean;
  /** Default: `pubring.gpg` in GnuPG's home. */
  keyring?: string;
}

export interface ChartSourceOptions extends AccessOptions, VerifyOptions {
  /** A version or a constraint. Default: the newest stable version. */
  version?: string;
  /** Without `version`, consider pre-releases too. */
  devel?: boolean;
  /** The URL of the repository that holds the named chart. */
  repo?: string;
  /** Fetch the dependencies of a chart folder if some are missing. */
  dependencyUpdate?: boolean;
  /** What relative paths start from. Default: the working directory. */
  baseDir?: string;
}

/** A chart archive that has been checked against its digest, where the source gives one. */
export interface Download {
  archive: Buffer;
  /** The name that the source gives the file. An OCI registry gives none. */
  fileName?: string;
  /** The version under which the source lists it, which the chart itself may spell differently. */
  version?: string;
  /** The digest of the OCI manifest. */
  manifestDigest?: string;
  /** Gives undefined if the chart is not signed. */
  provenance(): Promise<Buffer | undefined>;
}
