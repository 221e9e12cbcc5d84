import type { Command } from 'commander';
import type { AccessOptions, ChartSourceOptions, VerifyOptions } from '../../index.ts';
import { showChartProgress } from '../download-progress.ts';

export type AccessFlags = Omit<AccessOptions, 'signal' | 'onProgress'>;
export type ChartFlags = Omit<ChartSourceOptions, 'signal' | 'onProgress' | 'baseDir'>;

export function addTlsFlags(command: Command): Command {
  return command
    .option('--ca-file <file>', "trust only these authorities for the chart's server")
    .option('--cert-file <file>', "a client certificate for the chart's server")
    .option('--key-file <file>', "that certificate's key")
    .option('--insecure-skip-tls-verify', "do not check the certificate of the chart's server");
}

export function addCredentialFlags(command: Command): Command {
  return command
    .option('--username <name>', "the user name for the chart's repository or registry")
    .option('--password <password>', 'its password')
    .option('--pass-credentials', 'send them also to the other hosts that the repository or registry names');
}

export function addAccessFlags(command: Command): Command {
  return addTlsFlags(addCredentialFlags(command)).option('--plain-http', 'talk to an OCI registry without TLS');
}

export function addVerifyFlags(command: Command): Command {
  return command
    .option('--verify', "check the chart's signature")
    .option('--keyring <file>', 'the public keys to check it with (default: ~/.gnupg/pubring.gpg)');
}

/** The flags that say which remote chart is meant, and how to get it. */
export function addSourceFlags(command: Command): Command {
  command
    .option('--version <constraint>', 'the version of the chart, such as 1.2.3 or ^1.2 (default: the newest)')
    .option('--devel', 'consider pre-releases too')
    .option('--repo <url>', 'the repository that holds the chart');
  return addAccessFlags(addVerifyFlags(command));
}

export function addChartFlags(command: Command): Command {
  return addSourceFlags(command).option(
    '--dependency-update',
    "fetch a chart folder's dependencies if some are missing",
  );
}

export function accessFrom(flags: AccessFlags & VerifyOptions): AccessOptions & VerifyOptions {
  const { username, password, passCredentials, caFile, certFile, keyFile, insecureSkipTlsVerify, plainHttp } = flags;
  const tls = { caFile, certFile, keyFile, insecureSkipTlsVerify, plainHttp };
  const { verify, keyring } = flags;
  return { username, password, passCredentials, ...tls, verify, keyring, onProgress: showChartProgress() };
}

export function chartSourceFrom(flags: ChartFlags): ChartSourceOptions {
  const { version, devel, repo, dependencyUpdate } = flags;
  return { version, devel, repo, dependencyUpdate, ...accessFrom(flags) };
}
