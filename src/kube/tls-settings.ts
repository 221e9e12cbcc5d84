import type { RequestOptions } from 'node:https';
import type { ConnectionOptions } from 'node:tls';
import { DavitError, messageOf } from '../base/errors.ts';
import { pathOf, textOf } from './kubeconfig.ts';
import type { Target } from './target.ts';

export type TlsSettings = Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;

/** The authorities to trust and the client certificate, read from the kubeconfig and the files that it names. */
export async function tlsSettingsOf({ server, cluster, user }: Target): Promise<TlsSettings> {
  if (server.protocol !== 'https:') return {};
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: server.href,
      caFile: pathOf(cluster, 'certificate-authority'),
      caData: textOf(cluster, 'certificate-authority-data'),
      tlsServerName: textOf(cluster, 'tls-server-name'),
      skipTLSVerify: cluster.fields['insecure-skip-tls-verify'] === true,
    },
    {
      name: 'user',
      certFile: pathOf(user, 'client-certificate'),
      certData: textOf(user, 'client-certificate-data'),
      keyFile: pathOf(user, 'client-key'),
      keyData: textOf(user, 'client-key-data'),
    },
  );
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options).catch((cause: unknown) => {
    throw new DavitError('kubeconfig', `cannot read a certificate or key: ${messageOf(cause)}`, { cause });
  });
  const { ca, cert, key, servername, rejectUnauthorized = true } = options;
  if (ca && !rejectUnauthorized) {
    throw new DavitError('kubeconfig', 'a certificate authority and insecure-skip-tls-verify are both set', {
      hint: 'remove one of them',
    });
  }
  if (ca && !ca.includes('-----BEGIN')) {
    throw new DavitError('kubeconfig', 'the certificate authority is not in PEM format', {
      hint: 'certificate-authority names a PEM file; certificate-authority-data holds one in base64',
    });
  }
  if (cert && !key) throw new DavitError('kubeconfig', `user "${user.name}" has a client certificate but no key`);
  return { ca, cert, key, servername, rejectUnauthorized };
}
