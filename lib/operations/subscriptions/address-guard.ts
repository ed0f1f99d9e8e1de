/** Keeps webhooks off the networks that only the server can reach. */
import type { LookupAddress } from 'node:dns';
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { RowproofError } from '../../core/errors';
import { quoteAll } from '../../core/wording';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
type Rule = { port?: string } & ({ name: string } | { range: [Address, number] });

export type Resolver = (hostname: string) => Promise<LookupAddress[]>;

const LOOPBACK: LookupAddress[] = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** A name, an address or a CIDR range. A name or an address may have a port. */
function readRule(entry: string): Rule | undefined {
  if (entry.includes('/')) return ipaddr.isValidCIDR(entry) ? { range: ipaddr.parseCIDR(entry) } : undefined;
  const [, host, port] = isIP(entry) ? [entry, entry] : (/^\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? []);
  if (host && isIP(host)) {
    const address = ipaddr.process(host);
    return { port, range: [address, address.kind() === 'ipv4' ? 32 : 128] };
  }
  return host && /^[\w.-]+$/.test(host) ? { port, name: host.toLowerCase().replace(/\.$/, '') } : undefined;
}

function isWithin(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}

/** IPv6 outside its global block holds several spellings of IPv4 addresses. */
function isPublic(address: Address): boolean {
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || isWithin(address, GLOBAL_IPV6));
}

export function hostOf(url: URL): string {
  return url.hostname.toLowerCase().replace(/^\[|\]$|\.$/g, '');
}

/** The addresses that a host stands for with no look-up. */
export function fixedAddresses(host: string): LookupAddress[] | undefined {
  if (isIP(host)) return [{ address: host, family: isIP(host) }];
  return /(?:^|\.)localhost$/.test(host) ? LOOPBACK : undefined;
}

/** Those of a URL's addresses that may be connected to. It throws `FORBIDDEN` if there is none. */
export function permitted(
  url: URL,
  addresses: LookupAddress[],
  allowList = process.env.ROWPROOF_WEBHOOK_ALLOW ?? '',
): LookupAddress[] {
  const entries = allowList.split(/[\s,]+/).filter(Boolean);
  const host = hostOf(url);
  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const rules = entries
    .flatMap((entry) => readRule(entry) ?? [])
    .filter((rule) => (rule.port ?? port) === port);
  const kept = addresses.filter(({ address: text }) => {
    const address = ipaddr.process(text);
    const allows = (rule: Rule): boolean =>
      'range' in rule
        ? isWithin(address, rule.range)
        : rule.name === host || (rule.name === 'localhost' && LOOPBACK.some((one) => one.address === text));
    return isPublic(address) || rules.some(allows);
  });
  if (kept.length > 0) return kept;
  const unread = entries.filter((entry) => !readRule(entry));
  throw new RowproofError(
    'FORBIDDEN',
    `${isIP(host) ? `${host} is` : `${host} leads to`} a private or reserved address. To reach it, add it to ROWPROOF_WEBHOOK_ALLOW.` +
      (unread.length > 0 ? ` That setting holds ${quoteAll(unread)}, which is no host or range.` : ''),
  );
}
