import { CERTIFICATE_FUNCTIONS } from '../../src/template/functions/certificates.ts';

const call = (name, ...args) => CERTIFICATE_FUNCTIONS[name].call(...args);
const newKey = () => call('genPrivateKey', 'ecdsa');

/** A new authority: its PEM `ca`, and `issue`, which gives a `cert` and `key` good for that name and 127.0.0.1. */
export function certificateAuthority() {
  const authority = call('genCAWithKey', 'test authority', 1, newKey());
  const issue = (name) => {
    const issued = call('genSignedCertWithKey', name, ['127.0.0.1'], [name], 1, authority, newKey());
    return { cert: issued.member('Cert'), key: issued.member('Key') };
  };
  return { ca: authority.member('Cert'), issue };
}
