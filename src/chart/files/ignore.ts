import { DavitError } from '../../base/errors.ts';
import { compileGlob } from './glob.ts';

/** Whether a path, relative to the chart, is left out of it. */
export type IgnoreTest = (path: string, isFolder: boolean) => boolean;

const HIDDEN_TEMPLATES = 'templates/.?*';

/** The rules of a .helmignore file, which are not git's. `file` names it in errors. */
export function parseIgnoreRules(text: string, file: string): IgnoreTest {
  const rules = [...text.split('\n'), HIDDEN_TEMPLATES].flatMap((line, index) => {
    const rule = line.trim();
    return rule === '' || rule.startsWith('#') ? [] : [parseRule(rule, file, index + 1)];
  });
  return (path: string, isFolder: boolean): boolean => rules.some((rule) => rule(path, isFolder));
}

function parseRule(rule: string, file: string, line: number): IgnoreTest {
  const pattern = rule.replace(/^!/, '').replace(/\/$/, '');
  const matches = rule.includes('**') ? undefined : compileGlob(pattern.replace(/^\//, ''), 'path');
  if (!matches) {
    throw new DavitError('chart', `${JSON.stringify(rule)} is not a valid pattern`, {
      at: { file, line },
      hint: 'use *, ? and [a-z]; Helm has no **, and a pattern without a slash matches at any depth',
    });
  }
  const wholePath = pattern.includes('/');
  const foldersOnly = rule.endsWith('/');
  // Helm's `!` does not bring a file back: it leaves out everything that does not match.
  const negated = rule.startsWith('!');
  return (path: string, isFolder: boolean): boolean =>
    ((isFolder || !foldersOnly) && matches(wholePath ? path : path.slice(path.lastIndexOf('/') + 1))) !== negated;
}
