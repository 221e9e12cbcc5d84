import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Who the kubeconfig that is handed out logs in as. */
export const ADMIN_USER = 'sandbox-admin';
/** Who the controllers, the scheduler and the nodes log in as. The audit log leaves them out. */
export const SYSTEM_USER = 'sandbox-system';

type User = typeof ADMIN_USER | typeof SYSTEM_USER;

/** Random credentials, as files in a private folder. */
export class Credentials {
  readonly tokenFile: string;
  readonly serviceAccountKey: string;
  /** The API server makes these two when it starts. The first also holds the authority that signed it. */
  readonly certificate: string;
  readonly certificateKey: string;
  private readonly tokens: Readonly<Record<User, string>>;

  constructor(folder: string) {
    this.tokenFile = join(folder, 'tokens.csv');
    this.serviceAccountKey = join(folder, 'service-account.key');
    this.certificate = join(folder, 'apiserver.crt');
    this.certificateKey = join(folder, 'apiserver.key');
    this.tokens = { [ADMIN_USER]: randomBytes(24).toString('hex'), [SYSTEM_USER]: randomBytes(24).toString('hex') };
  }

  writeFiles(): void {
    const rows = Object.entries(this.tokens).map(([user, token]) => `${token},${user},${user},system:masters\n`);
    writeFileSync(this.tokenFile, rows.join(''));
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
    writeFileSync(this.serviceAccountKey, privateKey.export({ type: 'pkcs1', format: 'pem' }));
  }

  writeKubeconfig(path: string, user: User, server: string): void {
    const authority = readFileSync(this.certificate, 'base64');
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'sandbox',
      clusters: [{ name: 'sandbox', cluster: { server, 'certificate-authority-data': authority } }],
      users: [{ name: user, user: { token: this.tokens[user] } }],
      contexts: [{ name: 'sandbox', context: { cluster: 'sandbox', user } }],
    };
    writeFileSync(path, `${JSON.stringify(config, null, 2)}\n`, { mode: 0o600, flag: 'wx' });
  }
}
