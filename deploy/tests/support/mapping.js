// All that differs between a container's settings and those of the process that stands in for it.

const HOST = String.raw`[a-z0-9][a-z0-9.-]*`;
const URL_HOST = new RegExp(String.raw`(?<=://(?:[^/@\s]*@)?)${HOST}(?=$|[:/,\s])(?![^/\s,]*@)`, 'g');
const HOST_AND_PORT = new RegExp(String.raw`(?<=^|[,=\s])(${HOST}):(\d+)(?=$|[,/\s])`, 'g');
const PORT_ALONE = /(?<=^|=):\d+$/;

/** Variables whose URLs are only compared or shown, so that nothing connects to their hosts. */
export const IDENTIFIERS = [
  'MARCHLAND_JWT_ISSUER',
  'MARCHLAND_JWT_AUDIENCE',
  'MARCHLAND_ALLOWED_ORIGINS',
  'MARCHLAND_TRACE_URL',
];

/**
 * Replaces the hosts of URLs and of HOST:PORT pairs by what `resolve` gives for them: a list of addresses.
 * A URL takes the first, and a pair becomes a comma list, as a name with several DNS records would.
 */
export function mapHosts(text, resolve) {
  if (text === '0.0.0.0') return resolve(text)[0];
  return text
    .replace(PORT_ALONE, (port) => `0.0.0.0${port}`)
    .replace(URL_HOST, (host) => resolve(host)[0])
    .replace(HOST_AND_PORT, (_, host, port) =>
      resolve(host)
        .map((address) => `${address}:${port}`)
        .join(','),
    );
}

/** Replaces paths under a mount point by where they are on this machine. */
export function mapPaths(text, mounts) {
  const targets = Object.keys(mounts).sort((a, b) => b.length - a.length);
  return text.replace(/(?<=^|[=\s])\/[^\s"']*/g, (path) => {
    const target = targets.find((candidate) => path === candidate || path.startsWith(`${candidate}/`));
    return target ? mounts[target] + path.slice(target.length) : path;
  });
}

/** Spells out the address that an upstream program would otherwise take by default: all, or its own loopback. */
export function mapDefaultAddress([program, ...args], address) {
  const lacks = (...flags) => !args.some((arg) => flags.includes(arg.split('=')[0]));
  switch (program.split('/').at(-1)) {
    // As `sh -c SCRIPT PROGRAM ARGUMENT...`, whose script runs that program.
    case 'sh':
      return [program, ...args.slice(0, 2), ...mapDefaultAddress(args.slice(2), address)];
    case 'nats-server':
      return lacks('--addr', '--net', '-a') ? [program, ...args, '--addr', address] : [program, ...args];
    case 'redis-server':
      return lacks('--bind') ? [program, ...args, '--bind', address] : [program, ...args];
    case 'redis-cli':
      return lacks('-h', '-u') ? [program, '-h', address, ...args] : [program, ...args];
    default:
      return [program, ...args];
  }
}
