import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { describe, expect, onTestFinished, test } from 'vitest';
import { fixedAddresses, hostOf, permitted } from '@/lib/operations/subscriptions/address-guard';
import { newSecret, signatureHeaders, verifierSecretOf } from '@/lib/operations/subscriptions/signing';
import { post } from '@/lib/worker/deliveries/post';
import { pauseAfter } from '@/lib/worker/deliveries/result';
import { startReceiver } from '../support/receivers';

/** `permitted` only judges text, so these addresses meet no socket. */
describe('the address guard', () => {
  const judge = (url: string, allowList: string, ...resolved: string[]) => {
    const answer = resolved.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }));
    const addresses = fixedAddresses(hostOf(new URL(url))) ?? answer;
    return permitted(new URL(url), addresses, allowList).map(({ address }) => address);
  };

  test.each(
    `127.0.0.1 127.8.8.8 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fc00::1 fd12::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::ffff:7f00:1
    ::7f00:1 64:ff9b::a00:1 2002:a00:1::1`.split(/\s+/),
  )('refuses a name that leads to %s', (address) => {
    expect(() => judge('https://hooks.test', '', address)).toThrow(
      /hooks.test leads to a private.*WEBHOOK_ALLOW/,
    );
  });

  test.each('2130706433 0x7f.1 017700000001 127.1 [::ffff:127.0.0.1] LOCALHOST. app.localhost 0'.split(' '))(
    'sees through the spelling %s',
    (host) => expect(() => judge(`http://${host}`, '', '172.32.0.1')).toThrow(/private or reserved/),
  );

  test('keeps only the public addresses of a mixed answer', () => {
    expect(judge('https://hooks.test', '', '10.0.0.1', '172.32.0.1', '2600::1')).toEqual([
      '172.32.0.1',
      '2600::1',
    ]);
  });

  test.each([
    ['10.0.0.0/8', 'http://hooks.test', '10.2.3.4', true],
    ['10.0.0.0/8', 'http://hooks.test', '::ffff:10.2.3.4', true],
    ['10.0.0.0/24', 'http://hooks.test', '10.2.3.4', false],
    ['fd00::/8, 10.2.3.4', 'http://hooks.test', '10.2.3.4', true],
    ['fd00::/8', 'http://hooks.test', 'fd00::5', true],
    ['Hooks.Test', 'http://hooks.test', '10.2.3.4', true],
    ['hooks.test', 'http://other.hooks.test', '10.2.3.4', false],
    ['hooks.test:443', 'https://hooks.test', '10.2.3.4', true],
    ['hooks.test:443', 'http://hooks.test:5432', '10.2.3.4', false],
    ['[::1]:8080', 'http://[::1]:8080', '::1', true],
    ['::1', 'http://[::1]:8080', '::1', true],
    ['127.0.0.1', 'http://localhost', '127.0.0.1', true],
    ['localhost', 'http://127.0.0.1', '127.0.0.1', true],
    ['localhost', 'http://hooks.test', '10.2.3.4', false],
  ])('with "%s" allowed, %s at %s passes: %s', (allowList, url, address, passes) => {
    if (passes) expect(judge(url, allowList, address)).toEqual([address]);
    else expect(() => judge(url, allowList, address)).toThrow(/private or reserved/);
  });

  test('names an entry that it cannot read', () => {
    expect(() => judge('http://hooks.test', '10.0.0.0/33', '10.0.0.1')).toThrow('holds "10.0.0.0/33"');
  });
});

test('a request goes to the one answer that was judged, and nowhere if that is refused', async () => {
  const receiver = await startReceiver();
  onTestFinished(receiver.stop);
  const asked: string[] = [];
  const resolve = async (name: string) => {
    asked.push(name);
    return [{ address: '127.0.0.1', family: 4 }];
  };
  // No real resolver can even ask for so long a name, so the receiver is all that a broken guard could reach.
  const name = `${'h'.repeat(64)}.test`;
  const request = { url: new URL(`http://${name}:${receiver.port}/`), headers: {}, body: 'é' };
  const send = (allowList: string) => post(request, new AbortController().signal, { resolve, allowList });

  await expect(send('10.0.0.0/8')).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(receiver.requests).toEqual([]);
  expect(await send('127.0.0.0/8')).toEqual({ responseStatus: 204, error: null });
  expect(receiver.requests).toMatchObject([
    { headers: { host: request.url.host, 'content-length': '2' }, body: 'é' },
  ]);
  expect(asked).toEqual([name, name]);
});

describe('a signature', () => {
  const body = '{"name":"Zoë"}';
  const plain = [
    's3cret',
    'password',
    'correct horse battery',
    'pässwörd ✓',
    'whsec_not base64!',
    'a1'.repeat(32),
  ];

  test.each([newSecret(), ...plain])('made with "%s" passes a stock verifier', (secret) => {
    const headers = signatureHeaders(secret, 'id', body);
    expect(new Webhook(verifierSecretOf(secret)).verify(body, headers)).toEqual({ name: 'Zoë' });
    expect(() => new Webhook(verifierSecretOf(secret)).verify(`${body} `, headers)).toThrow();
    expect(() => new Webhook(newSecret()).verify(body, headers)).toThrow();
  });

  test.each(plain)('made with "%s" is the HMAC of its own bytes', (secret) => {
    const headers = signatureHeaders(secret, 'id', body);
    const hmac = createHmac('sha256', secret).update(`id.${headers['webhook-timestamp']}.${body}`);
    expect(headers['webhook-signature'].split(' ')).toContain(`v1,${hmac.digest('base64')}`);
  });

  test.each([newSecret(), newSecret().slice('whsec_'.length), 'password'])(
    'made with "%s" also passes a verifier that reads it as Base64',
    (secret) => expect(new Webhook(secret).verify(body, signatureHeaders(secret, 'id', body))).toBeTruthy(),
  );
});

test('pauses grow, last about a day, and then end', () => {
  const failed = { responseStatus: 500, error: 'no' };
  const pauses = Array.from({ length: 10 }, (_, index) => pauseAfter(index + 1, failed));
  expect(pauses).toEqual(pauses.toSorted((one, other) => one - other));
  expect(pauses.reduce((sum, pause) => sum + pause) / 86_400).toBeCloseTo(1, 0);
  expect([pauseAfter(11, failed), pauseAfter(1, { ...failed, final: true })]).toEqual([null, null]);
  expect([90, 1e9].map((retryAfterSeconds) => pauseAfter(1, { ...failed, retryAfterSeconds }))).toEqual([
    90, 3600,
  ]);
});
