import { Budget, checkBudget } from '../../base/budget.ts';
import { DavitError, isDavitError } from '../../base/errors.ts';
import type { Value, ValueMap } from '../../base/value.ts';
import { readValueDocuments } from '../../yaml/read.ts';
import { isTable, mergeInto } from './merge.ts';

/** A values file. Its documents are merged in order. */
export function parseValues(text: string, file: string): ValueMap {
  // Helm reads it line by line, so a block scalar at the end gains the line break that it lacks.
  const ended = text.endsWith('\n') ? text : `${text}\n`;
  try {
    return new Budget().spendOn(() => mergeDocuments(readValueDocuments(ended, file), file));
  } catch (error) {
    // The budget knows of no file, and its hint is about templates.
    if (!isDavitError(error, 'limit') || error.at) throw error;
    throw new DavitError('limit', error.message, { at: { file }, hint: 'the file holds too many values' });
  }
}

export function mergeDocuments(documents: readonly Value[], file: string): ValueMap {
  const values: ValueMap = new Map();
  for (const document of documents) {
    checkBudget();
    if (document === null) continue;
    if (!isTable(document)) {
      throw new DavitError('values', `values must be a map, not ${Array.isArray(document) ? 'a list' : 'plain text'}`, {
        at: { file },
        hint: 'write each as key: value, with a space after the colon',
      });
    }
    mergeInto(values, document);
  }
  return values;
}
