import { createHmac, randomBytes } from 'node:crypto';

const [ISSUER, AUDIENCE] = ['https://login.example.test', 'marchland'];
const SECRET = randomBytes(32).toString('hex');
const ISSUER_ARGS = ['--jwt-secret', SECRET, '--jwt-issuer', ISSUER, '--jwt-audience', AUDIENCE];

/** The flags of a server that takes what `mint` makes. */
export const JWT_ARGS = ['--auth', 'jwt', ...ISSUER_ARGS];
/** Of one that takes guests too. */
export const BOTH_ARGS = ['--auth', 'both', ...ISSUER_ARGS];

/** An HS256 token for this account, which expires in `seconds`. */
export function mint(sub, { seconds = 3600, secret = SECRET } = {}) {
  const claims = { sub, iss: ISSUER, aud: AUDIENCE, exp: Math.round(Date.now() / 1000) + seconds };
  const signed = [{ alg: 'HS256', typ: 'JWT' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${createHmac('sha256', secret).update(signed).digest('base64url')}`;
}
