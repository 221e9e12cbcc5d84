import { type Command, Option } from 'commander';
import { DavitError } from '../../index.ts';

const REPLACING =
  "davit always overwrites others' changes to the chart's fields; for a field that cannot change in place, use --recreate-immutable";
const NO_DNS = 'getHostByName always gives an empty text; look the address up first and pass it with --set';
const NO_CLUSTER = 'render never asks a cluster; davit plan renders against one, and changes nothing';
const NAMING = 'give the release a name';

/** What to do instead of each flag that davit does not have. */
const REFUSED = {
  '--force': REPLACING,
  '--force-replace': REPLACING,
  '--recreate-pods':
    'put a checksum of the configuration in the pod template, or run kubectl rollout restart afterwards',
  '--enable-dns': NO_DNS,
  '-g, --generate-name': NAMING,
  '--name-template <template>': NAMING,
};

const IDLE_IN_RENDER = [
  '--atomic',
  '--create-namespace',
  '--description <text>',
  '--disable-openapi-validation',
  '--dry-run',
  '--force',
  '--force-conflicts',
  '--force-replace',
  '--hide-notes',
  '--labels <key=value>',
  '--replace',
  '--rollback-on-failure',
  '--server-side',
  '--skip-crds',
  '--take-ownership',
  '--timeout <duration>',
  '--wait',
  '--wait-for-jobs',
];

/** Flags of Helm's that ask for what davit always does, so that a script need not drop them. */
export function acceptSilently(command: Command, ...flags: readonly string[]): Command {
  for (const flag of flags) command.addOption(new Option(flag).hideHelp());
  return command;
}

/** Makes the flags of Helm's install, upgrade and rollback that davit lacks an error that says what to do instead. */
export function refuseHelmFlags(command: Command): Command {
  return refuse(command, REFUSED);
}

/** Scripts pass one set of flags to both helm template and helm upgrade. As in Helm, most change nothing in a render. */
export function acceptDeployFlags(command: Command): Command {
  acceptSilently(command, ...IDLE_IN_RENDER);
  return refuse(command, { '--dry-run=server': NO_CLUSTER, '--validate': NO_CLUSTER, '--enable-dns': NO_DNS });
}

function refuse(command: Command, hints: Readonly<Record<string, string>>): Command {
  for (const [flag, hint] of Object.entries(hints)) {
    const option = new Option(flag).hideHelp();
    command.addOption(option).on(`option:${option.name()}`, () => {
      throw new DavitError('usage', `Helm's ${option.long} is not supported`, { hint });
    });
  }
  return command;
}
