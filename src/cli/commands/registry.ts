import { type Command, Option } from 'commander';
import { loginToRegistry, logoutOfRegistry } from '../../index.ts';
import { withExamples } from '../command.ts';
import { ask, type CredentialFlags, passwordFrom } from '../credentials.ts';
import { type AccessFlags, accessFrom, addTlsFlags } from '../flags/chart.ts';
import { plain, print } from '../terminal.ts';

const LOGIN_EXAMPLE = 'echo "$TOKEN" | davit registry login ghcr.io -u ci --password-stdin';

export function define(command: Command): void {
  withExamples(command, LOGIN_EXAMPLE);
  const login = command
    .command('login')
    .description('Check and store the credentials for an OCI registry, for Helm too')
    .argument('<host>')
    .option('-u, --username <name>', 'leave it out for an identity token')
    .option('-p, --password <password>', 'the password or identity token')
    .option('--password-stdin', 'read it from standard input')
    .option('--pass-credentials', 'with --plain-http, send them to a token server in another domain too')
    .option('--plain-http', 'talk to the registry without TLS')
    .addOption(new Option('--insecure', 'as --insecure-skip-tls-verify').implies({ insecureSkipTlsVerify: true }));
  withExamples(addTlsFlags(login), LOGIN_EXAMPLE).action(async (host: string, flags: AccessFlags & CredentialFlags) => {
    await loginToRegistry(host, { ...accessFrom(flags), ...(await credentialsFrom(flags)) });
    print('Login Succeeded');
  });

  withExamples(command.command('logout'), 'davit registry logout ghcr.io')
    .description('Remove the stored credentials for an OCI registry')
    .argument('<host>')
    .action(async (host: string) => {
      const wasStored = await logoutOfRegistry(host);
      print(`${wasStored ? 'Removed the' : 'There are no'} login credentials for ${plain(host)}`);
    });
}

async function credentialsFrom(flags: CredentialFlags): Promise<CredentialFlags> {
  const password = await passwordFrom(flags);
  if (password !== undefined) return { username: flags.username, password };
  const otherwise = 'give --username, and pipe in the password with --password-stdin';
  const username = await ask('User name', { hidden: false, otherwise });
  return { username, password: await ask(username ? 'Password' : 'Identity token', { hidden: true, otherwise }) };
}
