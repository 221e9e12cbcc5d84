import { join } from 'node:path';
import { expect, test } from 'vitest';
import { encryptSecretFile, generateSecretKey } from '../../../src/index.ts';
import { scene } from '../stack/scene.ts';

test('a plan whose template fails quotes no part of a decrypted value', async (context) => {
  const { run, cwd, namespace } = await scene(context, { 'secrets.yaml': 'note: pass{{hunter\n' });
  const key = await generateSecretKey();
  await encryptSecretFile(join(cwd, 'secrets.yaml'), { age: [key.recipient], inPlace: true });
  const env = { SOPS_AGE_KEY: key.keyFileText };
  const { stderr } = await run(`plan web ./app -n ${namespace} -f secrets://secrets.yaml`, { env });
  expect(stderr).toContain('(hidden)');
  expect(stderr).not.toContain('hunter');
});
