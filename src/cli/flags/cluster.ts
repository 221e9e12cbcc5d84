import type { Command } from 'commander';
import { type ConnectOptions, DavitError } from '../../index.ts';
import { collect } from '../command.ts';
import { warn } from '../terminal.ts';

export interface ClusterFlags {
  namespace?: string;
  kubeconfig?: string;
  kubeContext?: string;
  kubeApiserver?: string;
  kubeToken?: string;
  kubeCaFile?: string;
  kubeTlsServerName?: string;
  kubeInsecureSkipTlsVerify?: boolean;
  kubeAsUser?: string;
  kubeAsGroup?: string[];
  concurrency?: string;
  qps?: string;
  burstLimit?: string;
}

export function addClusterFlags(command: Command): Command {
  return command
    .optionsGroup('Cluster:')
    .option('-n, --namespace <name>', "the release's namespace (default: the context's)")
    .option('--kubeconfig <file>', 'the kubeconfig to use (default: KUBECONFIG, or ~/.kube/config)')
    .option('--kube-context <name>', 'the context to use (default: the current one)')
    .option('--kube-apiserver <url>', "the API server's address")
    .option('--kube-token <token>', 'a bearer token to log in with')
    .option('--kube-ca-file <file>', "the authority that signed the API server's certificate")
    .option('--kube-tls-server-name <name>', "the name to expect in the API server's certificate")
    .option('--kube-insecure-skip-tls-verify', "do not check the API server's certificate")
    .option('--kube-as-user <name>', 'a user to impersonate')
    .option('--kube-as-group <name>', 'a group to impersonate (repeatable)', collect)
    .option('--concurrency <count>', 'requests in flight at once (default: 64)')
    .option('--qps <rate>', 'requests a second (default: no limit)')
    .option('--burst-limit <count>', 'requests allowed at once before --qps holds (default: 100)')
    .optionsGroup('Options:');
}

/** A flag wins over its HELM_* variable. */
export function connectOptionsFrom(flags: ClusterFlags, env: NodeJS.ProcessEnv = process.env): ConnectOptions {
  const qps = numberOf(flags.qps ?? env.HELM_QPS, '--qps (or HELM_QPS)', /^-?(\d+\.?\d*|\.\d+)$/, 'a number');
  const burst = numberOf(
    flags.burstLimit ?? env.HELM_BURST_LIMIT,
    '--burst-limit (or HELM_BURST_LIMIT)',
    /^-?\d+$/,
    'a whole number',
  );
  return {
    namespace: flags.namespace ?? env.HELM_NAMESPACE,
    kubeconfig: flags.kubeconfig,
    context: flags.kubeContext ?? env.HELM_KUBECONTEXT,
    server: flags.kubeApiserver ?? env.HELM_KUBEAPISERVER,
    token: flags.kubeToken ?? env.HELM_KUBETOKEN,
    caFile: flags.kubeCaFile ?? env.HELM_KUBECAFILE,
    tlsServerName: flags.kubeTlsServerName ?? env.HELM_KUBETLS_SERVER_NAME,
    insecureSkipTlsVerify:
      flags.kubeInsecureSkipTlsVerify ?? /^(1|t|T|true|True|TRUE)$/.test(env.HELM_KUBEINSECURE_SKIP_TLS_VERIFY ?? ''),
    asUser: flags.kubeAsUser ?? env.HELM_KUBEASUSER,
    asGroups: flags.kubeAsGroup ?? env.HELM_KUBEASGROUPS?.split(',').filter(Boolean),
    concurrency: numberOf(flags.concurrency, '--concurrency', /^[1-9]\d*$/, 'a whole number above 0'),
    // As in Helm, a negative burst turns throttling off.
    qps: (burst ?? 0) < 0 ? undefined : qps,
    burst: burst && burst > 0 ? burst : undefined,
    onWarning: warn,
  };
}

function numberOf(text: string | undefined, name: string, form: RegExp, expected: string): number | undefined {
  if (!text) return undefined;
  if (form.test(text)) return Number(text);
  throw new DavitError('usage', `${name} must be ${expected}, not ${JSON.stringify(text)}`);
}
