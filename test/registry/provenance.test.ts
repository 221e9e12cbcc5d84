import { existsSync, readFileSync } from 'node:fs';
import { generateKey } from 'openpgp';
import { expect, test } from 'vitest';
import { indexRepository, packageChart, pullChart, resolveChart } from '../../src/index.ts';
import { writeFiles } from '../support/files.ts';
import { dockerRegistry, helm4 } from '../support/tools.ts';
import { archiveOf, filesIn, newHome, serve, startRegistry, succeeds } from './support.ts';

async function signersHome() {
  const newKey = (name) =>
    generateKey({ type: 'rsa', rsaBits: 2048, userIDs: [{ name }], passphrase: 'pp', format: 'object' });
  const [ann, bob] = await Promise.all([newKey('Ann'), newKey('Bob')]);
  return newHome({
    'web/Chart.yaml': 'apiVersion: v2\nname: web\nversion: 1.0.0\nkeywords: [a]\n',
    'secret.gpg': ann.privateKey.write(),
    'gnupg/pubring.gpg': Buffer.concat([bob.publicKey.write(), ann.publicKey.write()]),
    'both.asc': bob.publicKey.armor() + ann.publicKey.armor(),
    'bob.asc': bob.publicKey.armor(),
    passphrase: 'pp\n',
  });
}

const signInto = (home, destination, passphrase = 'pp') =>
  packageChart(home.path('web'), {
    destination: home.path(destination),
    sign: { key: 'Ann', keyring: home.path('secret.gpg'), passphrase: () => passphrase },
  });

test.skipIf(!helm4 || !dockerRegistry)("Helm and davit verify each other's signatures, in a registry too", async () => {
  const home = await signersHome();
  const { url } = await startRegistry();
  const reports = [];
  for (const [version, signer] of [
    ['1.0.0', home.helm],
    ['2.0.0', home.davit],
  ]) {
    await succeeds(
      signer(`package web --version ${version} --sign --key Ann --keyring secret.gpg --passphrase-file passphrase`),
    );
    await succeeds(signer(`push web-${version}.tgz ${url} --plain-http`));
    const pull = `pull ${url}/web --version ${version} --verify --plain-http`;
    reports.push(await succeeds(home.davit(pull)));
    expect(await succeeds(home.helm(pull))).toContain(reports.at(-1));
  }
  expect(reports[0]).toContain('Signed by: Ann');
});

test('verifies local and remote archives, and refuses every forgery', async () => {
  const home = await signersHome();
  await expect(signInto(home, 'site', 'wrong')).rejects.toThrow('cannot sign');
  expect(existsSync(home.path('site'))).toBe(false);
  const archive = await signInto(home, 'site');
  await indexRepository(home.path('site'));
  const { url } = await serve(filesIn(home.path('site')));
  const pulled = await pullChart('web', { repo: url, verify: true, destination: home.path('out') });
  expect(pulled.verification.signedBy).toEqual(['Ann']);
  await resolveChart(pulled.path, { verify: true, keyring: home.path('both.asc') });

  const refused = (reference, message, keyring) =>
    expect(resolveChart(reference, { verify: true, keyring })).rejects.toThrow(message);
  await refused(archive, 'is not in the keyring', home.path('bob.asc'));
  await refused(archive, 'there is no keyring', home.path('none'));
  await refused(archive, 'cannot read the keyring', home.path('passphrase'));
  await refused(home.path('web'), 'it is a folder');

  const provenance = home.read('site/web-1.0.0.tgz.prov');
  writeFiles(home.path('site'), {
    'unsigned.tgz': readFileSync(archive),
    'renamed.tgz': readFileSync(archive),
    'renamed.tgz.prov': provenance,
    'web-1.0.0.tgz': archiveOf('web', '1.0.0', { extra: 'x' }),
  });
  await refused(`${url}/unsigned.tgz`, 'no provenance file');
  await refused(`${url}/renamed.tgz`, 'another name');
  await refused(`${url}/web-1.0.0.tgz`, 'was signed');
  writeFiles(home.folder, { 'out/web-1.0.0.tgz.prov': provenance.replace('name: web', 'name: bew') });
  await refused(pulled.path, 'digest did not match');
});
