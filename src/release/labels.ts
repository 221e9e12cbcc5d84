import { DavitError } from '../base/errors.ts';

/** The labels of a record that Helm sets itself. */
export const SYSTEM_LABELS: readonly string[] = ['name', 'owner', 'status', 'version', 'createdAt', 'modifiedAt'];

const NAME = '[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?';
const KEY = new RegExp(`^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?${NAME}$`);
const VALUE = new RegExp(`^(${NAME})?$`);

/** Labels carry forward from revision to revision; the value `null` removes one. */
export function mergeLabels(
  earlier: Readonly<Record<string, string>>,
  given: Readonly<Record<string, string>> = {},
): Record<string, string> {
  for (const [key, value] of Object.entries(given)) {
    if (SYSTEM_LABELS.includes(key)) {
      throw new DavitError('usage', `the release label ${key} is reserved`, {
        hint: `use none of ${SYSTEM_LABELS.join(', ')}`,
      });
    }
    if (!KEY.test(key) || !VALUE.test(value)) {
      throw new DavitError('usage', `${JSON.stringify(`${key}=${value}`)} is not a valid label`, {
        hint: 'use up to 63 letters, digits, -, _ and . in each of key and value',
      });
    }
  }
  return Object.fromEntries(Object.entries({ ...earlier, ...given }).filter(([, value]) => value !== 'null'));
}
