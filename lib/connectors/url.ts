import { blankEndpoint, type Endpoint, type TlsMode, tlsModes } from '../core/endpoint';
import { invalidField } from '../core/errors';
import { connectorFor, connectors } from './registry';

const TLS_SPELLINGS: Record<TlsMode, string[]> = {
  auto: ['auto', 'prefer', 'preferred', 'allow'],
  disable: ['disable', 'disabled', 'false', '0'],
  require: ['require', 'required', 'true', '1', 'no-verify'],
  'verify-ca': ['verify-ca', 'verify_ca'],
  'verify-full': ['verify-full', 'verify_identity'],
};

const STRONGEST_FIRST: TlsMode[] = ['verify-full', 'verify-ca', 'require'];

const SWITCH = /^(?:true|false|1|0)$/i;

/** Common in URLs copied from applications, and of no consequence here. */
const IGNORED_PARAMETERS =
  /^(?:application_name|charset|connect_timeout|connection_limit|pool_timeout|allowpublickeyretrieval)$/;

/** No message repeats the URL, which may hold a password. */
function refuse(why: string): never {
  throw invalidField('url', `The connection URL ${why}.`);
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return refuse('has a % that starts no escape; write a literal % as %25');
  }
}

export function parseUrl(text: string): Endpoint {
  const url = text.trim();
  const scheme = /^([a-z][a-z0-9+]*):/i.exec(url)?.[1]?.toLowerCase() ?? '';
  const connector = connectors.find(({ schemes }) => schemes.includes(scheme));
  if (!connector) {
    const starts = connectors.map(({ schemes, opensFile }) => `${schemes[0]}:${opensFile ? 'PATH' : '//'}`);
    return refuse(`must start with one of ${starts.join(', ')}`);
  }
  if (/\0|%00/.test(url)) return refuse('contains a NUL character');
  const blank = blankEndpoint(connector.id);

  if (connector.opensFile) {
    const path = url.slice(scheme.length + 1).replace(/^\/\//, '');
    return path === '' ? refuse('names no file') : { ...blank, database: path };
  }

  if (/^[^/]*\/\/(?:[^/?#]*@)?[^/?#@]*,[^/?#@]*(?:[/?][^@]*)?$/.test(url))
    return refuse('names several hosts; give one of them');
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  const malformed = `is not of the form ${connector.exampleUrl}. In a password, write / as %2F, # as %23 and ? as %3F`;
  if (!parsed?.hostname || parsed.hash || /[/@]/.test(parsed.pathname.slice(1))) return refuse(malformed);
  const endpoint: Endpoint = {
    ...blank,
    host: decode(parsed.hostname).replace(/^\[(.*)\]$/, '$1'),
    port: Number(parsed.port || (connector.defaultPort ?? 0)),
    database: decode(parsed.pathname.slice(1)),
    user: decode(parsed.username),
    password: decode(parsed.password),
  };
  if (endpoint.host.includes('/')) return refuse('must name a host, not a socket file');
  const takes = (name: string): string | undefined =>
    connector.parameters?.find((parameter) => parameter.toLowerCase() === name);
  const asked = new Set<TlsMode>();
  for (const [spelled, value] of parsed.searchParams) {
    const name = spelled.toLowerCase();
    const own = takes(name);
    if (takes('tls') && (name === 'tls' || (name === 'ssl' && SWITCH.test(value)))) {
      // To drivers that have `tls`, `ssl` is its older name.
      if (!SWITCH.test(value)) refuse('has an unknown value of tls; use true or false');
      const tls = String(/^(?:true|1)$/i.test(value));
      if ((endpoint.parameters?.tls ?? tls) !== tls) refuse('turns TLS both on and off');
      endpoint.parameters = { ...endpoint.parameters, tls };
    } else if (name === 'channel_binding') {
      if (/^(?:prefer|disable)$/i.test(value)) continue;
      if (!/^require$/i.test(value)) refuse('has an unknown channel_binding; use require, prefer or disable');
      if (!own) refuse(`requires channel binding, which ${connector.label} does not have`);
      endpoint.parameters = { ...endpoint.parameters, [own]: 'require' };
    } else if (own) {
      endpoint.parameters = { ...endpoint.parameters, [own]: value };
    } else if (/^ssl[-_]?(?:mode)?$/.test(name)) {
      const mode = tlsModes.find((one) => TLS_SPELLINGS[one].includes(value.toLowerCase()));
      asked.add(mode ?? refuse('has an unknown sslmode; use disable, require, verify-ca or verify-full'));
    } else if (name === 'schema' || name === 'user' || name === 'password') {
      endpoint[name] = value;
    } else if (!IGNORED_PARAMETERS.test(name)) {
      // Before an @, what looks like a parameter may be the rest of a password.
      if (parsed.search.includes('@')) refuse(malformed);
      refuse(
        `has the parameter "${spelled.slice(0, 40)}", which Rowproof does not know; it takes ${[...(connector.parameters ?? []), 'sslmode'].join(', ')}, schema, user and password`,
      );
    }
  }
  // As in ?sslmode=verify-full&ssl=true, where the last word must not undo the check.
  const tlsMode =
    STRONGEST_FIRST.find((mode) => asked.has(mode)) ?? (asked.has('disable') ? 'disable' : 'auto');
  if (tlsMode !== 'disable' && asked.has('disable')) refuse('turns TLS both on and off');
  return { ...endpoint, tlsMode };
}

/** The endpoint as a URL without its password. */
export function formatUrl(endpoint: Omit<Endpoint, 'password'>): string {
  const { schemes, opensFile } = connectorFor(endpoint.engine);
  if (opensFile) return `${schemes[0]}:${endpoint.database}`;
  const parameters = new URLSearchParams(endpoint.parameters);
  if (endpoint.tlsMode !== 'auto') parameters.set('sslmode', endpoint.tlsMode);
  if (endpoint.schema) parameters.set('schema', endpoint.schema);
  const user = endpoint.user ? `${encodeURIComponent(endpoint.user)}@` : '';
  const host = endpoint.host.includes(':') ? `[${endpoint.host}]` : endpoint.host;
  return `${schemes[0]}://${user}${host}:${endpoint.port}/${encodeURIComponent(endpoint.database)}${parameters.size > 0 ? `?${parameters}` : ''}`;
}

/** Which database an endpoint reaches, whoever signs in and however. */
export function locationOf({ engine, host, port, database, schema }: Omit<Endpoint, 'password'>): string {
  return JSON.stringify([connectorFor(engine).family ?? engine, host.toLowerCase(), port, database, schema]);
}

type Location = [engine: string, host: string, port: number, database: string, schema: string];

export function addressAt(
  location: string,
): Pick<Endpoint, 'engine' | 'host' | 'port' | 'database' | 'schema'> {
  const [engine, host, port, database, schema] = JSON.parse(location) as Location;
  return { engine, host, port, database, schema };
}

export function describeLocation(location: string): string {
  const { host, port, database } = addressAt(location);
  return host === '' ? database : `${host}:${port}/${database}`;
}
