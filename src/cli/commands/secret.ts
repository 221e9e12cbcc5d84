import type { Command } from 'commander';
import {
  decryptSecretFile,
  type EncryptSecretOptions,
  editSecretFile,
  encryptSecretFile,
  generateSecretKey,
  type InPlaceOption,
  saveSecretKey,
} from '../../index.ts';
import { type CommandContext, collect, withExamples } from '../command.ts';
import { inform, plain, print } from '../terminal.ts';

function withKeyFlags(command: Command): Command {
  return command
    .option('-a, --age <recipient>', 'public key to encrypt to; repeat it, or separate with commas', collect)
    .option('--encrypted-regex <pattern>', 'encrypt only what is under a matching key')
    .option('--unencrypted-regex <pattern>', 'leave in clear what is under a matching key')
    .option('--encrypted-suffix <suffix>', 'encrypt only what is under a key with this ending')
    .option('--unencrypted-suffix <suffix>', 'leave in clear what is under a key with this ending')
    .option('--mac-only-encrypted', 'let values in clear be changed without the key');
}

/** A file's text: exact when piped, and harmless on a terminal. */
function show(text: string, { inPlace }: InPlaceOption, done: string): void {
  if (inPlace) inform(done);
  else process.stdout.write(process.stdout.isTTY ? plain(text) : text);
}

export function define(command: Command, context: CommandContext): void {
  withExamples(command, 'davit secret keygen', 'davit secret edit secrets.enc.yaml --age age1…');

  withExamples(command.command('keygen'), 'davit secret keygen', 'davit secret keygen -o ci-key.txt')
    .description("Add a new age key to SOPS's key file, and print its public key")
    .option('-o, --output <file>', 'add it to this file instead; - prints the private key')
    .action(async ({ output }: { output?: string }) => {
      const key = await generateSecretKey();
      if (output === '-') return print(key.keyFileText.trimEnd());
      inform(`Added the private key to ${saveSecretKey(key, output)}. Keep a copy: nothing else opens your files.`);
      print(key.recipient);
    });

  withKeyFlags(withExamples(command.command('encrypt'), 'davit secret encrypt -i secrets.yaml --age age1…'))
    .description('Encrypt a YAML or JSON file')
    .argument('<file>', 'the plain file, or - for standard input')
    .option('-i, --in-place', 'replace the file instead of printing the result')
    .action(async (file: string, options: EncryptSecretOptions & InPlaceOption) => {
      show(await encryptSecretFile(file, options), options, `Encrypted ${file}.`);
    });

  withExamples(command.command('decrypt'), 'davit secret decrypt secrets.enc.yaml')
    .description('Print an encrypted file in clear text')
    .argument('<file>', 'the encrypted file, or - for standard input')
    .option('-i, --in-place', 'replace the file instead of printing the result')
    .action(async (file: string, options: InPlaceOption) => {
      show(await decryptSecretFile(file, options), options, `Decrypted ${file}.`);
    });

  withKeyFlags(withExamples(command.command('edit'), 'EDITOR=nano davit secret edit secrets.enc.yaml'))
    .description('Edit an encrypted file, or start one; the flags apply only to a new file')
    .argument('<file>')
    .action(async (file: string, options: EncryptSecretOptions) => {
      const { terminalEditor } = await import('../editor.ts');
      const changed = await editSecretFile(file, { ...options, ...terminalEditor(context.interrupt()) });
      inform(changed ? `Saved ${file}.` : 'Nothing changed.');
    });
}
