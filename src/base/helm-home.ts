import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';

type Home = 'CONFIG' | 'CACHE' | 'DATA';

function platformHome(home: Home): string {
  if (process.platform === 'win32') return home === 'CACHE' ? tmpdir() : (process.env.APPDATA ?? homedir());
  const folders =
    process.platform === 'darwin'
      ? { CONFIG: 'Library/Preferences', CACHE: 'Library/Caches', DATA: 'Library' }
      : { CONFIG: '.config', CACHE: '.cache', DATA: '.local/share' };
  return join(homedir(), folders[home]);
}

function helmHome(home: Home): string {
  return process.env[`HELM_${home}_HOME`] || join(process.env[`XDG_${home}_HOME`] || platformHome(home), 'helm');
}

export function repositoryConfigPath(): string {
  return process.env.HELM_REPOSITORY_CONFIG || join(helmHome('CONFIG'), 'repositories.yaml');
}

export function repositoryCachePath(file: string): string {
  return join(process.env.HELM_REPOSITORY_CACHE || join(helmHome('CACHE'), 'repository'), file);
}

export function registryConfigPath(): string {
  return process.env.HELM_REGISTRY_CONFIG || join(helmHome('CONFIG'), 'registry', 'config.json');
}

export function startersPath(): string {
  return join(helmHome('DATA'), 'starters');
}

export function dockerConfigPath(): string {
  return join(process.env.DOCKER_CONFIG || join(homedir(), '.docker'), 'config.json');
}

export function defaultKeyringPath(): string {
  return join(process.env.GNUPGHOME || join(homedir(), '.gnupg'), 'pubring.gpg');
}
