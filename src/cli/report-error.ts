import { formatPosition, isDavitError, messageOf } from '../index.ts';
import { colorsFor, plain } from './terminal.ts';

export function reportError(error: unknown): void {
  const colors = colorsFor(process.stderr);
  const lines = [`${colors.red.bold('error:')} ${plain(messageOf(error))}`];
  if (isDavitError(error)) {
    if (error.at) lines.push(`  at ${plain(formatPosition(error.at))}`);
    lines.push(...error.details.map((detail) => plain(detail).replace(/^/gm, '  ')));
    if (error.hint) lines.push(`  ${colors.cyan('hint:')} ${plain(error.hint)}`);
  } else if (process.env.DAVIT_DEBUG && error instanceof Error) {
    lines.push(plain(error.stack ?? ''));
  } else {
    lines.push(`  ${colors.cyan('hint:')} this was not expected; run again with DAVIT_DEBUG=1 to see where it arose`);
  }
  process.stderr.write(`${lines.join('\n')}\n`);
}
