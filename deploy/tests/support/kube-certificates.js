import { readFileSync } from 'node:fs';
import path from 'node:path';
import { output } from './programs.js';

/** Makes a certificate authority in `folder`, and resolves to its certificate's `path` and `text`, and `issue`. */
export async function createAuthority(folder) {
  async function create(name, subject, extensions, signer = []) {
    const [cert, key] = ['crt', 'key'].map((ending) => path.join(folder, `${name}.${ending}`));
    await output([
      ...['openssl', 'req', '-x509', '-days', '1', '-subj', subject, '-out', cert, '-keyout', key, ...signer],
      ...['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'],
      ...extensions.flatMap((extension) => ['-addext', extension]),
    ]);
    return { cert, key };
  }

  const authority = await create('ca', '/CN=authority', []);
  return {
    path: authority.cert,
    text: readFileSync(authority.cert),
    /** Resolves to the paths `{ cert, key }`: for a server at `address`, or for a client in `group`. */
    issue(name, { address, group = 'clients' } = {}) {
      const known = address ? `IP:${address}` : `DNS:${name}`;
      const extensions = ['basicConstraints=critical,CA:FALSE', `subjectAltName=${known}`];
      return create(name, `/O=${group}/CN=${name}`, extensions, ['-CA', authority.cert, '-CAkey', authority.key]);
    },
  };
}
