import { isDavitError } from '../../base/errors.ts';

export type Severity = 'error' | 'warning' | 'info';

export type LintFinding = {
  severity: Severity;
  /** The path inside the chart; empty if it is about the whole chart. */
  file: string;
  line?: number;
  message: string;
  details?: string[];
  hint?: string;
};

export function finding(severity: Severity, file: string, message: string, hint?: string): LintFinding {
  return { severity, file, message, hint };
}

/** An error that names no file of its own is put at `file`. */
export function findingFrom(error: unknown, file: string, severity: Severity = 'error'): LintFinding {
  if (!isDavitError(error)) throw error;
  const { message, at, details, hint } = error;
  return { severity, file: at?.file ?? file, line: at?.line, message, details: [...details], hint };
}
