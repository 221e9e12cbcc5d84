import { type Command, Option } from 'commander';
import { formatPosition, type LintFinding, type LintOptions, type LintResult, lintCharts } from '../../index.ts';
import { withExamples } from '../command.ts';
import { addValuesFlags } from '../flags/values.ts';
import { addOutputFlag, type OutputFormat, printAs } from '../table.ts';
import { colorsFor, plain } from '../terminal.ts';

interface Flags extends LintOptions {
  quiet?: boolean;
  output: OutputFormat;
}

const COLORS = { error: 'red', warning: 'yellow', info: 'cyan' } as const;

export function define(command: Command): void {
  command
    .argument('[chart...]', 'folders or archives (default: this folder)')
    .option('--strict', 'fail on warnings too')
    .option('--quiet', 'print only warnings and errors')
    .option('--with-subcharts', 'lint each chart in charts/ too')
    .option('--kube-version <version>', 'the Kubernetes to check against, such as 1.34')
    .addOption(new Option('-n, --namespace <name>', 'the namespace to render for').env('HELM_NAMESPACE'))
    .option('--skip-schema-validation', 'do not check the values against values.schema.json');
  withExamples(
    addOutputFlag(addValuesFlags(command)),
    'davit lint ./charts/web -f prod.yaml --kube-version 1.34',
  ).action(async (charts: string[], flags: Flags) => {
    const results = await lintCharts(charts.length > 0 ? charts : ['.'], flags);
    const shown = flags.quiet ? results.flatMap(withoutInfo) : results;
    const failed = results.filter((result) => result.failed).length;
    const summary = `${results.length} chart(s) linted, ${failed} chart(s) failed`;
    printAs(flags.output, shown, () => (shown.length > 0 ? [...shown.map(formatResult), summary].join('\n\n') : ''));
    if (failed > 0) process.exitCode = 1;
  });
}

function withoutInfo(result: LintResult): LintResult[] {
  const findings = result.findings.filter(({ severity }) => severity !== 'info');
  return findings.length > 0 ? [{ ...result, findings }] : [];
}

function formatResult({ path, findings }: LintResult): string {
  return [`==> Linting ${plain(path)}`, ...findings.map(formatFinding)].join('\n');
}

function formatFinding({ severity, file, line, message, details = [], hint }: LintFinding): string {
  const label = colorsFor(process.stdout)[COLORS[severity]](`[${severity.toUpperCase()}]`);
  const place = file && `${formatPosition({ file, line })}: `;
  const lines = [place + message, ...details, ...(hint ? [`hint: ${hint}`] : [])];
  return `${label} ${plain(lines.join('\n')).replaceAll('\n', '\n  ')}`;
}
