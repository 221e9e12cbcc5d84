import type { Command } from 'commander';
import { generateSecretKey } from '../../index.ts';
import { withExamples } from '../command.ts';
import { print } from '../terminal.ts';

export function define(command: Command): void {
  withExamples(command.command('keygen'), 'davit secret keygen')
    .description('Make an age key')
    .action(async () => print((await generateSecretKey()).keyFileText.trimEnd()));
}
