import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as library from '../../../src/index.ts';
import { cluster, helm } from '../../support/cluster.ts';
import { helm4 } from '../../support/tools.ts';
import { scene } from '../stack/scene.ts';

test.skipIf(!helm4)('decrypted values stay masked after Helm has rewritten their record', async (context) => {
  const { run, cwd, namespace } = await scene(context, {
    'app/templates/NOTES.txt': 'db://me:{{ .Values.pin }}@host {{ printf "me:%s" .Values.note | b64enc }}',
    'secrets.yaml': 'note: hunter2-long\npin: zq9x\n',
  });
  const key = await library.generateSecretKey();
  await library.encryptSecretFile(join(cwd, 'secrets.yaml'), { age: [key.recipient], inPlace: true });
  const env = { SOPS_AGE_KEY: key.keyFileText };
  const deployed = await run(`deploy web ./app -n ${namespace} -f secrets://secrets.yaml`, { env });
  expect(deployed.stdout).toContain('db://me:(hidden)@host (hidden)');
  expect((await helm(helm4, ['rollback', 'web', '1', '-n', namespace])).code).toBe(0);

  const commands = ['get all web', 'get all web --revision 1', 'plan web ./app --set note=other'];
  for (const { stdout } of await Promise.all(commands.map((args) => run(`${args} -n ${namespace}`)))) {
    expect(stdout).toContain('(hidden');
    expect(stdout).not.toMatch(/hunter2|zq9x/);
  }
});

test.for([
  'listReleases',
  'releaseHistory',
  'getRelease',
  'diffRevisions',
  'releaseStatus',
  'testRelease',
  'importReleases',
])('%s rejects with a DavitError when it is aborted', async (name) => {
  const options = { release: 'web', from: 1, signal: AbortSignal.abort() };
  await expect({ ...library }[name](cluster, options)).rejects.toMatchObject({ code: 'aborted' });
});
