import { request } from 'node:http';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { ssoRefusals } from '@/lib/core/access/sso-refusals';
import { freePort } from '../../../scripts/servers/scratch';
import { createDatabase, dropDatabases } from '../../support/databases';
import { CLIENT_SECRET, startIdentityProvider } from '../../support/identity-provider';
import { ADMIN, Api, PASSWORD, startSite } from '../../support/site';
import { Visitor } from '../../support/visitor';

const PUBLIC_URL = 'https://rowproof.example';
const MCP_PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });

/** Two sites on one store. `direct` has single sign-on; `proxied` takes the tests for its proxy. */
let store, provider, direct, proxied, admin: Api;

beforeAll(async () => {
  store = await createDatabase('postgresql');
  const ports = [await freePort(), await freePort()];
  provider = await startIdentityProvider(`http://localhost:${ports[0]}`);
  const start = async (port, env) => ({
    ...(await startSite({
      flags: ['--no-demo', '--no-worker', '--port', String(port)],
      env: { DATABASE_URL: store.url, ROWPROOF_SECRET: 'one secret that both of the sites share', ...env },
    })),
    url: `http://localhost:${port}`,
  });
  [direct, proxied] = await Promise.all([
    start(ports[0], provider.env),
    start(ports[1], { ROWPROOF_PUBLIC_URL: PUBLIC_URL, ROWPROOF_TRUSTED_PROXIES: '127.0.0.1, 10.0.0.0/8' }),
  ]);
  admin = direct.admin;
});
beforeEach(() => store.run('DELETE FROM "FailedAttempts"'));
afterAll(async () => {
  provider.stop();
  await Promise.all([direct.stop(), proxied.stop()]);
  await dropDatabases();
});

const from = (address: string) =>
  new Visitor(proxied.url, { 'x-forwarded-for': address, 'x-forwarded-proto': 'https', origin: PUBLIC_URL });
const local = (headers = {}) => new Visitor(direct.url, headers);
const post = (visitor: Visitor, path: string, body, headers = {}) =>
  visitor.fetch(path, {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/json', ...headers },
    duplex: 'half',
  });
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const statuses = async (answers) => (await Promise.all(answers)).map(({ status }) => status).sort();
const times = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));
const setCount = (kind: string, count: number) =>
  store.run(`UPDATE "FailedAttempts" SET count = ${count} WHERE kind = '${kind}'`);

async function signedIn(email: string, visitor = local()) {
  await visitor.signIn(email);
  expect(await visitor.me()).toMatchObject({ email });
  return visitor;
}

function expectLimited({ status, headers, text }, mostSeconds: number) {
  expect([status, text]).toEqual([
    429,
    expect.stringMatching(/Too many .* Try again in \d+ (minute|second)/),
  ]);
  expect(Number(headers.get('retry-after'))).toSatisfy((seconds) => seconds > 0 && seconds <= mostSeconds);
}

describe('failed attempts', () => {
  test('ten wrong passwords, on either site, stop that address from trying that user', async () => {
    const { email, id } = await admin.addUser('VIEWER');
    const known = await signedIn(email);
    // The first site trusts no proxy, so the header changes nothing there.
    const guess = (index) =>
      index % 2 ? local({ 'x-forwarded-for': `192.0.2.${index}` }) : from('127.0.0.1');
    expect(await statuses(times(16, (index) => guess(index).signIn(email.toUpperCase(), 'a guess')))).toEqual(
      [...times(10, () => 302), ...times(6, () => 429)],
    );
    const stranger = local();
    expectLimited(await stranger.signIn(email), 600);
    expect((await stranger.submit('/login', 'Sign in', { email, password: PASSWORD })).text).toContain(
      'Too many failed sign-ins. Try again in 10 minutes.',
    );
    expect(await stranger.me()).toBeUndefined();

    expect(await known.me()).toMatchObject({ email });
    known.cookies.delete('authjs.session-token');
    await signedIn(email, known);
    await signedIn(email, from('127.0.0.1, 192.0.2.1, 10.1.1.1'));
    await signedIn(ADMIN.email, stranger);

    await admin.ok('PATCH', `/api/users/${id}`, { password: PASSWORD });
    await signedIn(email);
    expect(await known.me()).toBeUndefined();
  });

  test('an account and an address each have a limit too, which a known browser passes and time lifts', async () => {
    const known = await signedIn(ADMIN.email, from('192.0.2.1'));
    expect(await store.rows('SELECT * FROM "FailedAttempts"')).toEqual([]);
    await from('2001:db8::1').signIn(ADMIN.email, 'a guess');
    await setCount('address', 100);
    expectLimited(await from('2001:db8::2').signIn('nobody@example.com'), 600);
    await setCount('account', 100);
    expectLimited(await from('192.0.2.2').signIn(ADMIN.email), 600);
    expect((await known.signIn(ADMIN.email)).location).not.toContain('error');

    await known.signIn(ADMIN.email, 'a guess');
    await setCount('knownBrowser', 10);
    expectLimited(await known.signIn(ADMIN.email), 600);

    await store.run('UPDATE "FailedAttempts" SET "endsAt" = now()');
    await from('2001:db8::2').signIn(ADMIN.email, 'a guess');
    expect(await store.rows('SELECT count FROM "FailedAttempts"')).toEqual([['1'], ['1'], ['1']]);
  });

  test('attempts at a user who is not yet added, or is disabled, do not shut them out later', async () => {
    const email = 'early@example.com';
    const useUp = () =>
      local()
        .signIn(email)
        .then(() => setCount('accountAtAddress', 10));
    await useUp();
    const { id } = await admin.addUser('VIEWER', email);
    await signedIn(email);
    await admin.ok('PATCH', `/api/users/${id}`, { disabled: true });
    await useUp();
    await admin.ok('PATCH', `/api/users/${id}`, { disabled: false });
    await signedIn(email);
  });

  test('right passwords and tokens are never counted, however many come at once', async () => {
    const { email, token } = await admin.addUser('VIEWER');
    const calls = times(120, () => local().fetch('/api/me', { headers: bearer(token) }));
    await Promise.all(times(11, () => signedIn(email)));
    expect(await statuses(calls)).toEqual(times(120, () => 200));
    expect(await store.rows('SELECT * FROM "FailedAttempts"')).toEqual([]);
  });

  test('wrong tokens are limited on REST, MCP and triggers, and right ones pass all the while', async () => {
    const visitor = await signedIn(ADMIN.email);
    const file = await createDatabase('postgresql', ['CREATE TABLE items (id INT PRIMARY KEY)']);
    const { pipelineId, entityId } = await admin.addEntity(await admin.addPipeline(file, file));
    const flow = await admin.ok('POST', '/api/triggers', {
      name: 'After the load',
      events: [{ task_type: 'entity_validate', pipeline_id: pipelineId, entity_ids: [entityId] }],
    });
    const doors = [
      (by, token) => by.fetch('/api/me', { headers: bearer(token) }),
      (by, token) => post(by, '/mcp', MCP_PING, bearer(token)),
      (by, token) => post(by, `/api/triggers/${flow.id}/fire`, '{}', { 'x-trigger-token': token }),
    ];
    const flood = times(36, (index) =>
      doors[index % 3](index % 2 ? local() : from('127.0.0.1'), `guess-${index}`),
    );
    expect(await statuses(flood)).toEqual([...times(30, () => 401), ...times(6, () => 429)]);
    for (const door of doors) expectLimited(await door(local(), 'a guess'), 60);
    expect(await statuses(doors.map((door) => door(from('192.0.2.1'), 'a guess')))).toEqual([401, 401, 401]);

    const tokens = [ADMIN.token, ADMIN.token, flow.secret_token];
    expect(await statuses(doors.map((door, index) => door(local(), tokens[index])))).toEqual([200, 200, 202]);
    expect(await visitor.me()).toMatchObject({ email: ADMIN.email });
  });

  test('guesses at the current password are limited, and a change ends every sign-in', async () => {
    const user = await admin.addUser('VIEWER');
    const visitor = await signedIn(user.email, from('192.0.2.1'));
    const change = (currentPassword) =>
      post(
        local(),
        '/api/me/password',
        JSON.stringify({ currentPassword, newPassword: 'a new one' }),
        bearer(user.token),
      );
    expect((await change('a guess')).status).toBe(400);
    await setCount('currentPassword', 10);
    expectLimited(await change(PASSWORD), 600);
    await setCount('currentPassword', 9);
    expect((await change(PASSWORD)).status).toBe(200);
    expect(await visitor.me()).toBeUndefined();
  });
});

test('a demoted, disabled or deleted user loses access at once, on the other site too', async () => {
  const user = await admin.addUser('MANAGER');
  const visitor = await signedIn(user.email, from('192.0.2.1'));
  const change = (changes) => admin.ok('PATCH', `/api/users/${user.id}`, changes);
  const access = async () =>
    (
      await Promise.all([
        visitor.fetch('/api/engines'),
        visitor.fetch('/account'),
        visitor.fetch('/api/engines', { headers: bearer(user.token) }),
        post(visitor, '/mcp', MCP_PING, bearer(user.token)),
      ])
    ).map(({ status }) => status);
  expect(await access()).toEqual([200, 200, 200, 200]);
  await change({ role: 'VIEWER' });
  expect(await access()).toEqual([403, 200, 403, 200]);
  await change({ disabled: true });
  expect(await access()).toEqual([401, 307, 401, 401]);
  expect((await visitor.signIn(user.email)).location).toContain('error=CredentialsSignin');
  await change({ disabled: false, role: 'MANAGER' });
  expect(await access()).toEqual([401, 307, 200, 200]);
  await visitor.signIn(user.email);
  await admin.ok('DELETE', `/api/users/${user.id}`);
  expect(await access()).toEqual([401, 307, 401, 401]);
});

test('of two Super Admins who step down at the same moment, one stays', async () => {
  const first = Object.assign(new Api(proxied.url, ADMIN.token), {
    id: (await admin.ok('GET', '/api/me')).id,
  });
  const second = await admin.addUser('SUPER_ADMIN');
  for (const changes of [{ role: 'MANAGER' }, { disabled: true }, { role: 'VIEWER' }]) {
    const answers = [first, second].map((one) => one.send('PATCH', `/api/users/${one.id}`, changes));
    expect(await statuses(answers)).toEqual([200, 409]);
    await store.run(
      `UPDATE "User" SET role = 'SUPER_ADMIN', disabled = false WHERE id IN ('${first.id}', '${second.id}')`,
    );
  }
  await admin.ok('DELETE', `/api/users/${second.id}`);
});

test('a write with the cookie must come from this site, also behind a proxy', async () => {
  const [near, far] = [await signedIn(ADMIN.email), new Visitor(proxied.url)];
  const credentials = { email: ADMIN.email, password: PASSWORD };
  const entered = await far.submit('/login', 'Sign in', credentials, { origin: PUBLIC_URL });
  expect([entered.status, entered.location]).toEqual([303, '/']);
  expect(entered.headers.getSetCookie().join()).toMatch(
    /__Secure-authjs.session-token=[^,]*,[^,]*Secure; HttpOnly/i,
  );

  const cases: [Visitor, object, number][] = [
    [near, { origin: direct.url }, 200],
    [near, {}, 200],
    [near, { origin: 'https://elsewhere.example', ...bearer(ADMIN.token) }, 200],
    [near, { origin: 'https://elsewhere.example' }, 403],
    [near, { origin: 'https://elsewhere.example', authorization: 'Basic eDp5' }, 403],
    [near, { origin: proxied.url }, 403],
    [near, { origin: 'null' }, 403],
    [near, { origin: 'https://elsewhere.example', authorization: ADMIN.token }, 200],
    [local(), { origin: 'https://elsewhere.example' }, 401],
    [near, { referer: 'https://elsewhere.example/page' }, 200],
    [near, { 'sec-fetch-site': 'same-site' }, 403],
    [far, { origin: PUBLIC_URL }, 200],
    [far, { origin: 'http://rowproof.example', 'x-forwarded-host': 'rowproof.example' }, 403],
    [far, { origin: `${PUBLIC_URL}.elsewhere.example` }, 403],
  ];
  for (const [visitor, headers, status] of cases) {
    const answer = await visitor.fetch('/api/notifications/settings', {
      method: 'PUT',
      body: '{"eventTypes": []}',
      headers,
    });
    expect(answer.status, JSON.stringify(headers)).toBe(status);
  }
  const lured = local();
  expect((await lured.submit('/login', 'Sign in', credentials, { origin: PUBLIC_URL })).status).toBe(403);
  expect(await lured.me()).toBeUndefined();
});

test('every answer has the security headers, and every inline script the nonce of its page', async () => {
  const nonces = new Set();
  for (const path of ['/login', '/nowhere', '/api/health', '/api/me', '/icon.svg']) {
    const { headers, text } = await local({ 'content-security-policy': "script-src 'nonce-mine'" }).fetch(
      path,
    );
    const policy = headers.get('content-security-policy');
    const [, nonce] = /script-src 'self' 'nonce-([^']{24})';.*frame-ancestors 'none'/.exec(policy);
    nonces.add(nonce);
    const scripts = text.match(/<script(?![^>]* src=)[^>]*>/g) ?? [];
    expect(scripts.length > 0).toBe(text.startsWith('<!DOCTYPE html'));
    expect(scripts.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
    expect(Object.fromEntries(headers)).toMatchObject({
      'x-content-type-options': 'nosniff',
      'x-frame-options': 'DENY',
    });
    expect(headers.has('strict-transport-security')).toBe(false);
  }
  expect(nonces.size).toBe(5);
  expect((await from('192.0.2.1').fetch('/login')).headers.get('strict-transport-security')).toBe(
    'max-age=31536000',
  );
});

test.each([
  ['/api/pipelines', 4 << 20, /at most 4 MB/, true],
  ['/mcp', 4 << 20, /4194304|at most 4 MB/, true],
  ['/api/auth/callback/credentials', 64 << 10, /at most 64 kB/, true],
  ['/login', 64 << 10, /at most 64 kB/, false],
  ['/users', 12 << 20, /at most 12 MB/, false],
])('%s refuses a body over its stated limit', async (path, limit, message, alsoUndeclared) => {
  const body = new Blob([' '.repeat(limit + 1)]);
  for (const sent of alsoUndeclared ? [body, body.stream()] : [body]) {
    const { status, text } = await post(local(), path, sent, bearer(ADMIN.token));
    expect([status, text]).toEqual([413, expect.stringMatching(message)]);
  }
});

test('a stored password goes to no other server, and under no weaker TLS', async () => {
  const connection = async (url) =>
    `/api/connections/${(await admin.ok('POST', '/api/connections', { name: url, url })).id}`;
  const at = `127.0.0.1:${await freePort()}/shop`;
  const [sql, mongo] = [
    await connection(`postgresql://app:kept@${at}?sslmode=verify-ca`),
    await connection(`mongodb://app:kept@${at}?tls=true`),
  ];
  for (const [path, changes, why] of [
    [
      sql,
      { url: `postgresql://app@${at.replace('127.0.0.1', 'localhost')}?sslmode=verify-ca` },
      'host or port',
    ],
    [sql, { url: `mysql://app@${at}?sslmode=verify-ca` }, 'host or port'],
    [sql, { url: `postgresql://app@${at}` }, 'TLS is made weaker'],
    [sql, { tlsMode: 'require' }, 'TLS is made weaker'],
    [mongo, { tlsMode: 'require' }, 'TLS is made weaker'],
    [mongo, { url: `mongodb://app@${at}?tls=true&tlsInsecure=true` }, 'parameters'],
    [mongo, { url: `mongodb://app@${at}?tls=true&authMechanism=PLAIN` }, 'parameters'],
  ] as const) {
    for (const answer of [
      await admin.send('PATCH', path, changes),
      await admin.send('POST', `${path}/test`, changes),
    ])
      expect(answer.body.error.fields.password).toMatch(
        new RegExp(`^Enter the password again when .*${why}`),
      );
  }
  expect(await admin.ok('PATCH', sql, { tlsMode: 'verify-full' })).toMatchObject({ hasPassword: true });
  expect(await admin.ok('PATCH', mongo, { url: `mongodb://app@${at}2?tls=true` })).toMatchObject({
    hasPassword: true,
  });
  await admin.ok('PATCH', sql, { tlsMode: 'disable', password: 'typed again' });
});

/** Signs out through next-auth's own route, and gives a visitor who had copied the cookie before. */
async function copyAndSignOut(visitor: Visitor) {
  const copy = local();
  for (const [name, value] of visitor.cookies) copy.cookies.set(name, value);
  // Asking for the session gives each of the two a cookie of its own.
  for (const one of [visitor, copy]) expect((await one.fetch('/api/auth/session')).text).toContain('expires');
  const { csrfToken } = JSON.parse((await visitor.fetch('/api/auth/csrf')).text);
  await visitor.fetch('/api/auth/signout', { method: 'POST', body: new URLSearchParams({ csrfToken }) });
  return copy;
}

test("signing out ends every copy of that cookie, and none of the user's other sign-ins", async () => {
  const { id, email } = await admin.addUser('VIEWER');
  const [leaver, stayer] = [await signedIn(email), await signedIn(email)];
  const copy = await copyAndSignOut(leaver);
  expect((await post(copy, `/api/users/${id}/tokens`, '{"name": "late"}')).status).toBe(401);
  expect((await copy.follow('/account')).path).toMatch(/^\/login/);
  expect((await copy.fetch('/api/auth/session')).text).toBe('null');
  expect(await stayer.me()).toMatchObject({ email });
  const { items } = await admin.ok('GET', `/api/audit?actor=${email}`);
  expect(items.map(({ action }) => action)).toEqual(['signOut', 'signIn', 'signIn']);
});

test('failed sign-ins are logged without what was typed, and past a limit only counted', async () => {
  await store.run(`DELETE FROM "AuditEvent" WHERE action = 'refuseSignIn'`);
  const { email } = await admin.addUser('VIEWER');
  const guesser = from('192.0.2.77');
  await guesser.signIn(email, 'a wrong guess');
  await guesser.signIn('typed-p@ssword', 'a wrong guess');
  await setCount('address', 100);
  for (let count = 0; count < 24; count++) await guesser.signIn(`stranger-${count}@example.com`);
  const { items } = await admin.ok('GET', '/api/audit?action=refuseSignIn');
  expect(items).toHaveLength(21);
  expect([items[0], ...items.slice(-2)].map(({ actor, summary }) => [actor, summary])).toEqual([
    ['(unknown)', 'Failed to sign in from 192.0.2.77: too many attempts. 5 more failures followed'],
    ['(unknown)', 'Failed to sign in from 192.0.2.77: no user has that email'],
    [email, 'Failed to sign in from 192.0.2.77: wrong password'],
  ]);
});

test('MCP refuses a foreign Origin, whatever the method, the token and the Host', async () => {
  const status = (site, path: string, method: string, headers: object) =>
    new Promise((resolve, reject) => {
      const options = { method, headers: { 'content-type': 'application/json', ...headers } };
      request(site.url + path, options, (answer) => resolve(answer.resume().statusCode))
        .on('error', reject)
        .end(method === 'POST' ? MCP_PING : undefined);
    });
  const token = bearer(ADMIN.token);
  const { port } = new URL(direct.url);
  const named = (name: string) => ({ origin: `http://${name}:${port}`, host: `${name}:${port}` });
  for (const path of ['/mcp', '/mcp/http'])
    for (const method of ['POST', 'GET', 'HEAD', 'DELETE', 'PUT', 'PATCH', 'OPTIONS'])
      for (const headers of [{}, token])
        expect(
          await status(direct, path, method, { ...headers, origin: 'https://elsewhere.example' }),
          method,
        ).toBe(403);
  for (const [site, headers, expected] of [
    [direct, {}, 200],
    [direct, { origin: direct.url }, 200],
    [direct, named('127.0.0.1'), 200],
    [direct, named('rebound.example'), 403],
    [direct, { origin: 'https://elsewhere.example', 'x-forwarded-host': 'elsewhere.example' }, 403],
    [direct, { origin: proxied.url }, 403],
    [direct, { origin: 'null' }, 403],
    [proxied, { origin: PUBLIC_URL }, 200],
    [proxied, { origin: 'http://rowproof.example', host: 'rowproof.example' }, 403],
  ] as const)
    expect(await status(site, '/mcp', 'POST', { ...token, ...headers }), JSON.stringify(headers)).toBe(
      expected,
    );
});

describe('single sign-on', () => {
  /** The user who is then signed in, or else the key of the refusal that the sign-in page shows. */
  async function signOn(account, visitor = local()) {
    provider.account = account;
    const { location } = await visitor.submit('/login?next=/account', 'single sign-on');
    const { path, text } = await visitor.follow(location);
    const user = await visitor.me();
    if (user) expect(path).toBe('/account');
    return user ?? Object.keys(ssoRefusals).find((key) => text.includes(`>${ssoRefusals[key]}<`));
  }
  const audited = async (subjectId) =>
    (await admin.ok('GET', `/api/audit?subjectId=${subjectId}`)).items
      .map(({ summary }) => summary)
      .reverse();

  test('adds a user, knows them by their subject, and gives them the role of their groups each time', async () => {
    expect((await from('192.0.2.1').fetch('/login')).text).not.toContain('single sign-on');
    const account = {
      sub: 'one',
      email: 'One@example.com',
      groups: ['staff', 'cn=data,dc=example', 'other'],
    };
    const visitor = local();
    const { id, ...user } = await signOn({ ...account, only: 'userinfo' }, visitor);
    expect(user).toMatchObject({
      email: 'one@example.com',
      role: 'MANAGER',
      singleSignOn: true,
      hasPassword: false,
    });
    expect((await local().signIn(user.email, '')).location).toContain('error=CredentialsSignin');
    const { expires } = JSON.parse((await visitor.fetch('/api/auth/session')).text);
    expect(Date.parse(expires) - Date.now()).toBeLessThanOrEqual(12 * 3600_000);

    const renamed = { sub: 'one', email: 'uno@example.com', email_verified: true };
    expect(await signOn({ ...renamed, groups: 'admins', only: 'id_token' })).toMatchObject({
      id,
      role: 'SUPER_ADMIN',
    });
    expect(await signOn({ ...renamed, groups: ['other'] })).toBe('no-role');
    expect(await visitor.me()).toBeUndefined();
    expect(await admin.ok('PATCH', `/api/users/${id}`, { disabled: true })).toMatchObject({ role: 'VIEWER' });
    expect(await signOn({ ...renamed, groups: ['admins'] })).toBe('disabled');
    expect(await audited(id)).toEqual([
      'Signed in, and was added as MANAGER',
      expect.stringContaining('Failed to sign in'),
      'Signed in: email from "one@example.com" to "uno@example.com"; role from "MANAGER" to "SUPER_ADMIN"',
      expect.stringContaining('Was refused: none of their groups has a role'),
      'Changed the user "uno@example.com": disabled from "false" to "true"',
      'Was refused: the user is disabled',
    ]);
  });

  test('ends on the server when it is signed out of', async () => {
    const [account, leaver, stayer] = [
      { sub: 'leaver', email: 'leaver@example.com', groups: ['staff'] },
      local(),
      local(),
    ];
    for (const visitor of [leaver, stayer]) await signOn(account, visitor);
    expect(await (await copyAndSignOut(leaver)).me()).toBeUndefined();
    expect(await stayer.me()).toMatchObject({ email: account.email });
  });

  test('links a user only by a verified email, and leaves the last Super Admin their role', async () => {
    const account = { sub: 'two', email: ADMIN.email, email_verified: true, groups: ['staff'] };
    expect(await signOn({ ...account, email_verified: false })).toBe('unverified');
    expect(await signOn({ ...account, email_verified: undefined })).toBe('unverified');
    const user = await signOn(account);
    expect(user).toMatchObject({
      email: ADMIN.email,
      role: 'SUPER_ADMIN',
      singleSignOn: true,
      hasPassword: true,
    });
    expect((await audited(user.id)).at(-1)).toContain(
      'stays the last SUPER_ADMIN, though their groups give VIEWER',
    );
    expect(await signOn({ ...account, sub: 'three' })).toBe('taken');
    expect(await signOn({ ...account, groups: [] })).toBe('no-role');
    expect(await admin.ok('GET', '/api/me')).toMatchObject({ role: 'SUPER_ADMIN' });
  });

  test('says why nobody was let in', async () => {
    const account = { sub: 'four', email: 'four@example.com', groups: ['staff'] };
    expect(await signOn({ ...account, groups: undefined })).toBe('no-role');
    expect(await signOn({ ...account, email: undefined })).toBe('no-email');
    expect(await signOn(undefined)).toBe('declined');

    // The answer to a sign-in that another browser began.
    provider.account = account;
    const other = local();
    const { location } = await local().submit('/login', 'single sign-on');
    expect((await other.follow(location)).path).toBe('/login?sso=failed');
    expect(await other.me()).toBeUndefined();

    provider.stop();
    expect(await signOn(account)).toBe('unreachable');
    expect((await admin.send('GET', '/api/users')).text).not.toContain('four@');
  });
});

test('the log is JSON lines that name a fault, but none of the data or secrets around it', async () => {
  const visitor = await signedIn(ADMIN.email);
  // PostgreSQL quotes the failing row, and Prisma repeats that.
  await store.run(`ALTER TABLE "User" ADD CHECK (email NOT LIKE 'private%')`);
  const refused = { email: 'private@example.com', password: PASSWORD, role: 'VIEWER' };
  expect((await admin.send('POST', '/api/users', refused)).status).toBe(500);
  // A parser quotes its input, and Next prints what a page throws.
  await store.run(`UPDATE "Connection" SET endpoint = 'private'`);
  expect((await visitor.fetch('/connections')).status).toBe(500);
  await post(visitor, '/api/auth/callback/credentials', '{"password": private}');
  await post(visitor, '/login', 'private', { 'next-action': 'private' });

  const logged = direct.started.stderr + proxied.started.stderr;
  const lines = logged
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.find(({ msg }) => msg.startsWith('A request')).err.codes).toContain('23514');
  expect(lines.find(({ err }) => err?.name === 'SyntaxError').err.stack).toContain('at JSON.parse');
  expect(lines.find(({ err }) => err?.name === 'SsoRefused').err.cause.cause.codes).toEqual(['ECONNREFUSED']);
  expect(lines.find(({ msg }) => msg === 'Too many wrong tokens').address).toBe('127.0.0.1');
  for (const secret of [
    'private',
    'scrypt1',
    'guess',
    PASSWORD,
    ADMIN.token,
    CLIENT_SECRET,
    new URL(store.url).password,
  ])
    expect(logged).not.toContain(secret);
});
