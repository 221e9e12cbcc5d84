import type { Command } from 'commander';
import { DavitError, type PackageOptions, packageChart, readUserText } from '../../index.ts';
import { withExamples } from '../command.ts';
import { ask } from '../credentials.ts';
import { accessFrom, addAccessFlags } from '../flags/chart.ts';
import { plain, print } from '../terminal.ts';

interface Flags extends Omit<PackageOptions, 'sign'> {
  sign?: boolean;
  key?: string;
  passphraseFile?: string;
}

export function define(command: Command): void {
  command
    .argument('<chart...>', 'its folder')
    .option('-d, --destination <folder>', 'where to save the archive (default: here)')
    .option('--version <version>', 'set the version of the chart')
    .option('--app-version <version>', 'set its appVersion')
    .option('-u, --dependency-update', 'update its dependencies first')
    .option('--sign', 'write a provenance file too')
    .option('--key <name>', 'the name of the key to sign with')
    .option('--keyring <file>', 'the keyring with that secret key (default: ~/.gnupg/pubring.gpg)')
    .option('--passphrase-file <file>', "the file with the key's passphrase, or - for standard input");
  withExamples(addAccessFlags(command), 'davit package ./charts/web --version 2.1.0 -d dist').action(
    async (charts: string[], flags: Flags) => {
      const options = { ...flags, ...accessFrom(flags), sign: flags.sign ? signingFrom(flags) : undefined };
      for (const chart of charts) {
        print(`Successfully packaged chart and saved it to: ${plain(await packageChart(chart, options))}`);
      }
    },
  );
}

function signingFrom({ key, keyring, passphraseFile }: Flags): PackageOptions['sign'] {
  if (!key) throw new DavitError('usage', '--sign needs --key', { hint: "give a part of the key's name" });
  const given = passphraseFile ? readUserText(passphraseFile).split(/\r?\n/, 1)[0] : process.env.HELM_KEY_PASSPHRASE;
  const passphrase = (): string | Promise<string> =>
    given ?? ask('Passphrase', { hidden: true, otherwise: 'give --passphrase-file' });
  return { key, keyring, passphrase };
}
