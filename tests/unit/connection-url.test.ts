import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatUrl, parseUrl } from '@/lib/connectors/url';
import { tlsModes } from '@/lib/core/endpoint';

fc.configureGlobal({ seed: 1, numRuns: 1000 });

const awkward = fc.string({ unit: fc.constantFrom(...'ab:/?#@%&=+ \\é🌳') });

it('reads back any endpoint that it prints, but for the password', () => {
  const endpoints = fc.record({
    engine: fc.constantFrom('mysql', 'postgresql'),
    host: fc.constantFrom('db.example.com', '127.0.0.1', '::1'),
    port: fc.integer({ min: 1, max: 65_535 }),
    database: awkward,
    schema: awkward,
    user: awkward,
    password: awkward,
    tlsMode: fc.constantFrom(...tlsModes),
  });
  fc.assert(
    fc.property(
      endpoints,
      (endpoint) =>
        void expect(parseUrl(formatUrl(endpoint))).toEqual({ ...endpoint, password: '', tlsCa: '' }),
    ),
  );
});

it('reads any escaped password', () => {
  fc.assert(
    fc.property(
      awkward,
      (password) => parseUrl(`mysql://app:${encodeURIComponent(password)}@db/shop`).password === password,
    ),
  );
});

it.each([
  [' POSTGRES://app:p@ss@db/shop ', { engine: 'postgresql', port: 5432, password: 'p@ss', host: 'db' }],
  ['mysql://db/shop?ssl-mode=VERIFY_IDENTITY&charset=utf8', { port: 3306, tlsMode: 'verify-full' }],
  ['mongodb://db/shop?ssl=TRUE', { tlsMode: 'auto', parameters: { tls: 'true' } }],
  ['mongodb://db/shop?ssl=false', { parameters: { tls: 'false' } }],
  ['postgresql://db/shop?channel_binding=require', { parameters: { channel_binding: 'require' } }],
  ['postgresql://db/shop?user=app&sslmode=prefer', { user: 'app', tlsMode: 'auto' }],
  [
    'mongodb://app:a,b@db/shop?authsource=admin&w=majority',
    { port: 27017, password: 'a,b', parameters: { authSource: 'admin', w: 'majority' } },
  ],
  ['sqlite:shop 100%.db', { engine: 'sqlite', database: 'shop 100%.db' }],
  ['sqlite:///data/shop.db', { database: '/data/shop.db' }],
])('reads %s', (url, endpoint) => expect(parseUrl(url)).toMatchObject(endpoint));

it.each([
  ['oracle://app:s3cret@db/shop', 'must start with'],
  ['mysql://app:s3cret/x@db/shop', 'write / as %2F'],
  ['mysql://app:s3cret#x@db/shop', '# as %23'],
  ['mysql://app:12?s3cret@db/shop', '? as %3F'],
  ['mysql://app:s3cret%@db/shop', '%25'],
  ['mysql://app:s3cret@db:99999/shop', 'not of the form'],
  ['mongodb://app:s3cret@db/shop?tls=yes', 'unknown value of tls'],
  ['mongodb://app:s3cret@db/shop?tls=true&ssl=false', 'both on and off'],
  ['postgresql://app:s3cret@db/shop?sslmode=verify-full&ssl=false', 'both on and off'],
  ['postgresql://app:s3cret@db/shop?channel_binding=required', 'unknown channel_binding'],
  ['mysql://app:s3cret@db/shop?channel_binding=require', 'MySQL does not have'],
  ['mysql://app:s3cret@db/shop?sslmode=constructor', 'unknown sslmode'],
  ['mysql://app:s3cret@db/shop?colour=red', '"colour"'],
  ['mysql://app:s3cret@db/sh%00op', 'NUL'],
  ['postgresql://app:s3cret@%2Fno%2Fsuch%2Ffolder/shop', 'not a socket file'],
  ['mongodb://app:s3cret@a:27017,b:27017/shop?replicaSet=rs0', 'several hosts'],
  ['sqlite:', 'names no file'],
])('refuses %s without repeating its password', (url, why) => {
  expect(() => parseUrl(url)).toThrow(why);
  expect(() => parseUrl(url)).not.toThrow('s3cret');
});

it.each([
  'sslmode=verify-full&ssl=true',
  'ssl=true&sslmode=verify-full',
  'ssl-mode=VERIFY_IDENTITY&sslmode=prefer',
])('the stronger of two TLS settings holds in ?%s', (query) =>
  expect(parseUrl(`postgresql://app@db/shop?${query}`).tlsMode).toBe('verify-full'),
);
