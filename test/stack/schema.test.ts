import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { toJsonSchema } from '@valibot/to-json-schema';
import { expect, test } from 'vitest';
import { stackSchema } from '../../src/stack/file/schema.ts';
import { readJson } from '../../src/yaml/read.ts';

const { schema, named } = stackSchema();
const jsonSchema = { title: 'davit.yaml', ...toJsonSchema(schema, { definitions: named }) };
const root = join(import.meta.dirname, '../..');

// After a change to the definition: npx vitest run test/stack/schema.test.ts --update
test('the shipped JSON Schema is current', async () => {
  await expect(`${JSON.stringify(jsonSchema, null, 2)}\n`).toMatchFileSnapshot(join(root, 'schema/davit.schema.json'));
});

test('it accepts the example, and refuses an unknown key', () => {
  const example = readJson(readFileSync(join(root, 'charts-examples/environment/davit.yaml'), 'utf8'));
  const validator = new Validator(structuredClone(jsonSchema), '7');
  expect(validator.validate(example).errors).toEqual([]);
  expect(validator.validate({ releases: [{ name: 'web', chrat: './web' }] }).valid).toBe(false);
});
