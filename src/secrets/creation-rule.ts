import { existsSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { digObjects, digString, type JsonObject } from '../base/json.ts';
import { readUserText } from '../base/text.ts';
import { readJson } from '../yaml/read.ts';
import { goPattern } from './scope.ts';

export interface CreationRule {
  /** The rule as written, for its scope settings. */
  settings: JsonObject;
  recipients: string[];
  /** The rule's keys that only sops can use. */
  otherKeyTypes: string[];
}

const OTHER_KEY_TYPES = [
  'kms',
  'gcp_kms',
  'hckms',
  'azure_keyvault',
  'hc_vault',
  'hc_vault_transit_uri',
  'pgp',
  'merge',
];

/** The first rule for the file in `.sops.yaml`, which is sought as sops seeks it: from the working folder upwards. */
export function creationRuleFor(file: string): CreationRule | undefined {
  const config = process.env.SOPS_CONFIG || findConfig(process.cwd());
  if (!config) return undefined;
  const folder = dirname(resolve(config)) + sep;
  const path = resolve(file).startsWith(folder) ? resolve(file).slice(folder.length) : resolve(file);
  const settings = digObjects(readJson(readUserText(config), config), 'creation_rules').find((rule) =>
    goPattern(digString(rule, 'path_regex') ?? '', `path_regex in ${config}`)(path),
  );
  if (!settings) return undefined;
  const groups = digObjects(settings, 'key_groups');
  const keys = groups[0] ?? settings;
  const otherKeyTypes = groups.length > 1 ? ['key_groups'] : OTHER_KEY_TYPES.filter((type) => keys[type]);
  return { settings, recipients: splitRecipients([keys.age ?? []].flat().map(String)), otherKeyTypes };
}

export function splitRecipients(lists: readonly string[]): string[] {
  return [...new Set(lists.flatMap((list) => list.split(',').map((recipient) => recipient.trim())))].filter(Boolean);
}

function findConfig(folder: string): string | undefined {
  const config = join(folder, '.sops.yaml');
  if (existsSync(config)) return config;
  return dirname(folder) === folder ? undefined : findConfig(dirname(folder));
}
