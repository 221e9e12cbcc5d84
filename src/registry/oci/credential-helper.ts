import { DavitError } from '../../base/errors.ts';
import { CREDENTIAL_HELPER_MS } from '../limits.ts';

const NOT_FOUND = 'credentials not found in native keychain';

/** Runs `docker-credential-NAME`. Gives what it prints, or undefined if it has nothing for that server. */
export function runCredentialHelper(
  name: string,
  action: 'get' | 'store' | 'erase',
  input: string,
): Promise<string | undefined> {
  const { execFile } = require('node:child_process') as typeof import('node:child_process');
  const program = `docker-credential-${name}`;
  const hint = 'install or repair it, or change credsStore and credHelpers in the registry configuration';
  return new Promise((resolve, reject) => {
    if (/[/\\]/.test(name)) throw new DavitError('registry', `${program} is not the name of a program`, { hint });
    const child = execFile(program, [action], { timeout: CREDENTIAL_HELPER_MS }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (stdout.trim() === NOT_FOUND) return resolve(undefined);
      // A helper reports its failure on stdout. Anything that looks like an answer may hold the secret.
      const said = action === 'store' || stdout.includes('{') ? '' : (stdout + stderr).trim().split('\n', 1)[0];
      const fault = error.code === 'ENOENT' ? 'is not on the PATH' : `failed${said ? `: ${said}` : ''}`;
      reject(new DavitError('registry', `${program} ${fault}`, { hint }));
    });
    child.stdin?.on('error', () => {}).end(input);
  });
}
