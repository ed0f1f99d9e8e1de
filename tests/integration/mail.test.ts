import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { CloudEvent } from '../../lib/core/events/views';
import { sendMail } from '../../lib/worker/deliveries/mail';
import { startMailServer } from '../support/receivers';
import { type Certificate, certify } from '../support/tls-front';

const folder = mkdtempSync(join(tmpdir(), 'rowproof-mail-'));
const event = {
  id: 'one',
  time: '2026-04-13T14:05:09Z',
  severity: 'INFO',
  data: { title: 'Title', message: 'Message', url: 'http://localhost/' },
} as CloudEvent;
/** Loopback, but not one of the names whose certificates go unchecked. */
const CHECKED_HOST = '[::ffff:127.0.0.1]';

let issuer: Certificate;
beforeAll(async () => {
  issuer = await certify(folder, 'Issuer');
});
afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

async function send(scheme: string, settings: object, query = {}, host = CHECKED_HOST) {
  const server = await startMailServer(settings);
  onTestFinished(() => void server.stop());
  const url = server.url.replace('smtp', scheme).replace('127.0.0.1', host);
  vi.stubEnv('SMTP_URL', `${url}?${new URLSearchParams(query)}`);
  const { error, final } = await sendMail({ name: 'Team', recipients: ['team@example.com'] }, event, []);
  return { error, final, signIns: server.signIns, secure: server.mails.map(({ secure }) => secure) };
}
const SENT = { error: null, secure: [true] };
/** Neither the password nor the mail has left, and it is tried again. */
const heldBack = (reason: RegExp) => ({
  error: expect.stringMatching(reason),
  final: false,
  signIns: [],
  secure: [],
});

describe.each([
  ['STARTTLS', 'smtp', false],
  ['TLS', 'smtps', true],
])('mail over %s', (_, scheme, secure) => {
  const server = async (how: object) => ({
    secure,
    ...(await certify(folder, 'Mail', { host: 'IP:::ffff:127.0.0.1', ...how })),
  });

  test('reaches a server whose certificate is trusted', async () => {
    expect(await send(scheme, await server({ issuer }), { 'tls.ca': issuer.cert })).toMatchObject(SENT);
  });

  test('is held back from an unknown issuer, and from another name', async () => {
    expect(await send(scheme, await server({ issuer }))).toEqual(heldBack(/not trusted/));
    const misnamed = await server({ issuer, host: 'DNS:other.example' });
    expect(await send(scheme, misnamed, { 'tls.ca': issuer.cert })).toEqual(heldBack(/another host/));
  });

  test('reaches a relay on this machine, whatever its certificate', async () => {
    expect(await send(scheme, await server({}), {}, '127.0.0.1')).toMatchObject(SENT);
  });
});

test('a password, and mail that must go over TLS, are held back from a server without it', async () => {
  const plain = { disabledCommands: ['STARTTLS'], allowInsecureAuth: true };
  expect(await send('smtp', plain)).toEqual(heldBack(/STARTTLS/));
  expect(await send('smtp', plain, { requireTLS: true }, '127.0.0.1')).toEqual(heldBack(/STARTTLS/));
  expect(await send('smtp', plain, { requireTLS: false })).toMatchObject({ error: null, secure: [false] });
  expect(await send('smtps', plain)).toEqual(heldBack(/does not speak TLS/));
});
