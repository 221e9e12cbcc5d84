import { expect, test } from 'vitest';
import { failureOf, renderFiles } from '../support.ts';

test('too many documents are refused, counted over all templates', async () => {
  const template = '{{ repeat 60000 "---\\na: 1\\n" }}';
  expect(await failureOf(renderFiles({ 'templates/a.yaml': template, 'templates/b.yaml': template }))).toMatchObject({
    code: 'limit',
    message: 'the output has more than 100000 documents',
    at: { file: 'app/templates/b.yaml' },
  });
});
