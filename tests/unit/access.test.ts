import { afterEach, expect, test, vi } from 'vitest';
import { addressOf, readTrustedProxies } from '@/lib/cli/gate/client-address';
import { MAX_FORM_BYTES } from '@/lib/core/access/requests';
import { describeError } from '@/lib/store/describe-error';
import { ssoSettings } from '@/lib/store/sso-settings';
import nextConfig from '@/next.config.js';

afterEach(() => vi.unstubAllEnvs());

test.each([
  ['192.0.2.1', '198.51.100.1', '192.0.2.1'],
  ['::ffff:10.0.0.1', '203.0.113.9, 198.51.100.1:5000, 10.0.0.2', '198.51.100.1'],
  ['10.0.0.1', undefined, '10.0.0.1'],
  ['10.0.0.1', '198.51.100.1, unknown', '10.0.0.1'],
  ['::1', '[2001:db8:0:1:2:3:4:5]:443', '2001:db8:0:1::/64'],
  ['fe80::1%eth0', undefined, 'fe80::/64'],
])('a request from %s, forwarded for %s, is from %s', (remoteAddress, forwarded, address) => {
  const request = { socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } };
  expect(addressOf(request, readTrustedProxies('10.0.0.0/8, ::1'))).toBe(address);
});

test('a proxy must be named by its address', () => {
  for (const entry of ['proxy.example', 'true', '1'])
    expect(() => readTrustedProxies(entry)).toThrow(`not "${entry}"`);
});

test('Next is given the limit that the gate states', () => {
  expect(nextConfig.experimental.serverActions.bodySizeLimit).toBe(`${MAX_FORM_BYTES >> 20}mb`);
});

function ssoWith(changes: object) {
  const settings = {
    ISSUER: 'https://id.example',
    CLIENT_ID: 'id',
    CLIENT_SECRET: 'secret',
    ROLES: 'a=VIEWER',
    ...changes,
  };
  for (const [name, value] of Object.entries(settings)) vi.stubEnv(`ROWPROOF_OIDC_${name}`, value);
  return ssoSettings();
}

test('groups are mapped in pairs', () => {
  expect(ssoWith({ ROLES: 'Data team = manager, /ops=OPERATOR,' }).groupRoles).toEqual([
    { group: 'Data team', role: 'MANAGER' },
    { group: '/ops', role: 'OPERATOR' },
  ]);
});

test.each([
  [{ ISSUER: 'http://id.example' }, 'ISSUER must be an https'],
  [{ ISSUER: '' }, 'ISSUER must be set'],
  [{ CLIENT_SECRET: '' }, 'CLIENT_SECRET must be set'],
  [{ ROLES: 'admins' }, 'pairs of group=ROLE'],
  [{ ROLES: 'admins=ADMIN' }, 'names the role "ADMIN"'],
  [{ ROLES: '' }, 'nobody could sign in'],
  [{ DEFAULT_ROLE: 'none' }, 'DEFAULT_ROLE names the role'],
  [{ SCOPES: 'email' }, 'must include openid'],
])('single sign-on with %j is refused', (changes, message) => {
  expect(() => ssoWith(changes)).toThrow(message);
});

test.each([
  () => JSON.parse('{"a": private}'),
  () => BigInt('private'),
  () => new URL('postgresql://user:private@[/'),
  () => new RegExp('private' + '('),
  () => Buffer.alloc('private' as never),
  () => (undefined as never)['private'],
  () => Promise.reject(new Error("Duplicate entry 'private\n    at private (file.js:1:1)'")),
  () => Promise.reject(new Error('Failed', { cause: new RangeError('private') })),
  () => Promise.reject(Object.assign(new Error('Truncated private'), { sqlState: '22001', sql: 'private' })),
  () => Promise.reject('private'),
])('the log does not repeat what %s choked on', async (fail) => {
  const error = await Promise.resolve()
    .then(fail)
    .catch((thrown) => thrown);
  const logged = describeError(error);
  expect(logged.name).toBeTruthy();
  expect(JSON.stringify(logged)).not.toContain('private');
});

test('the log keeps what is said of the server', () => {
  const error = Object.assign(new Error('relation "Run" does not exist'), { name: 'error', code: '42P01' });
  expect(describeError(error)).toMatchObject({ message: error.message, codes: ['42P01'] });
  const cut = new Error('Connection terminated');
  expect(describeError(cut).message).toBe('Connection terminated');
});
