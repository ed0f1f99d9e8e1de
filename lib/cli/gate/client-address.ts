import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import { RowproofError } from '../../core/errors';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Range = [Address, number];

export function readTrustedProxies(setting = ''): Range[] {
  return (setting.match(/[^\s,]+/g) ?? []).map((entry) => {
    if (ipaddr.isValidCIDR(entry)) return ipaddr.parseCIDR(entry);
    const address = readAddress(entry);
    if (address) return [address, address.kind() === 'ipv4' ? 32 : 128];
    throw new RowproofError(
      'INVALID_INPUT',
      `ROWPROOF_TRUSTED_PROXIES takes IP addresses and ranges such as 10.0.0.0/8, not "${entry}".`,
    );
  });
}

/** Some proxies add the client's port. */
function readAddress(text: string): Address | undefined {
  const bare = text.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return ipaddr.IPv4.isValidFourPartDecimal(bare) || ipaddr.IPv6.isValid(bare)
    ? ipaddr.process(bare)
    : undefined;
}

/**
 * The nearest hop that is not a trusted proxy; what lies beyond it in X-Forwarded-For is the client's own word.
 * An IPv6 client is known by its /64, within which it can pick any address.
 */
export function addressOf({ socket, headers }: IncomingMessage, proxies: Range[]): string {
  const isProxy = (hop: Address): boolean =>
    proxies.some((range) => range[0].kind() === hop.kind() && hop.match(range));
  const hops = String(headers['x-forwarded-for'] ?? '').split(',');
  let client = readAddress(socket.remoteAddress ?? '');
  while (client && isProxy(client)) {
    const before = readAddress(hops.pop() ?? '');
    if (!before) break;
    client = before;
  }
  if (client?.kind() !== 'ipv6') return client?.toString() ?? 'unknown';
  return `${ipaddr.IPv6.networkAddressFromCIDR(`${client.toString()}/64`).toString()}/64`;
}
