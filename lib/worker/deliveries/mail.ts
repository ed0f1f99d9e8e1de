import { domainToASCII } from 'node:url';
import { createTransport } from 'nodemailer';
import { RowproofError } from '../../core/errors';
import type { Attempt, CloudEvent } from '../../core/events/views';
import { hostOf } from '../../operations/subscriptions/address-guard';
import type { Subscription } from '../../store/client';
import { attemptSeconds, siteAddress } from '../../store/settings';
import { mailBody } from './mail-body';
import { reasonOf, type SendResult } from './result';

/** The mailer reads its options from the URL's query, where those that the URL already has win. */
function serverUrl(): URL {
  const given = process.env.SMTP_URL;
  if (!given || !/^smtps?:\/\/./i.test(given) || !URL.canParse(given)) {
    throw new RowproofError(
      'UNAVAILABLE',
      `SMTP_URL is ${given ? 'not an smtp:// or smtps:// address' : 'not set'}, so this worker cannot send mail.`,
    );
  }
  const url = new URL(given);
  const defaults = {
    ...Object.fromEntries(
      ['connectionTimeout', 'greetingTimeout', 'socketTimeout'].map((name) => [
        name,
        attemptSeconds() * 1000,
      ]),
    ),
    // A relay on this machine has no certificate for that name, and nobody stands between.
    ...(['localhost', '127.0.0.1', '::1'].includes(hostOf(url))
      ? { 'tls.rejectUnauthorized': false }
      : { requireTLS: url.password !== '' }),
  };
  for (const [name, value] of Object.entries(defaults))
    if (!url.searchParams.has(name)) url.searchParams.set(name, String(value));
  return url;
}

/** Most providers only send from the address that signed in. */
function senderFor(url: URL): string {
  const user = url.username.replace('%40', '@');
  const { hostname } = new URL(siteAddress());
  const own = `rowproof@${/[a-z]$/.test(hostname) ? hostname : 'localhost'}`;
  return process.env.SMTP_FROM || `Rowproof <${user.includes('@') ? user : own}>`;
}

/** What the mailer says of a mail, or of one refused recipient. */
interface Answer {
  code?: string;
  response?: string;
  responseCode?: number;
  recipient?: string;
  rejectedErrors?: Answer[];
}

/** A wrong password is ours to mend, and the mail should then still go. */
function isFinal({ responseCode = 0, code }: Answer): boolean {
  return responseCode >= 550 && code !== 'EAUTH';
}

/** The mailer may respell a domain that is not ASCII. */
function plain(address = ''): string {
  return address.replace(/[^@]*$/, (domain) => domainToASCII(domain) || domain);
}

/** Goes only to those whom no `earlier` attempt has settled, so that nobody gets the mail twice. */
export async function sendMail(
  { name, recipients }: Pick<Subscription, 'name' | 'recipients'>,
  event: CloudEvent,
  earlier: Pick<Attempt, 'accepted' | 'refused'>[],
): Promise<SendResult> {
  const settled = (as: 'accepted' | 'refused'): string[] =>
    recipients.filter((address) => earlier.some((attempt) => attempt[as]?.includes(address)));
  const waiting = recipients.filter(
    (address) => ![...settled('accepted'), ...settled('refused')].includes(address),
  );
  const url = serverUrl();
  const transport = createTransport(url.href);
  const from = senderFor(url);
  let answer: Answer = {};
  try {
    // Those who were left may have been taken off the subscription since.
    if (waiting.length > 0)
      answer = await transport.sendMail({
        from,
        to: recipients.map((address) => ({ name: '', address })),
        envelope: { from, to: waiting },
        subject: `[Rowproof] ${event.data.title}`,
        // The same id in every attempt lets a mailbox drop a repeat.
        messageId: `<${event.id}@rowproof>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
        ...mailBody(event, name),
      });
  } catch (error) {
    answer = error as Answer;
    if (!answer.rejectedErrors)
      return { responseStatus: answer.responseCode ?? null, error: reasonOf(error), final: isFinal(answer) };
  } finally {
    transport.close();
  }

  const refusalOf = (address: string): Answer | undefined =>
    answer.rejectedErrors?.find(({ recipient }) => plain(recipient) === plain(address));
  const accepted = waiting.filter((address) => !refusalOf(address));
  const refused = waiting.filter((address) => isFinal(refusalOf(address) ?? {}));
  const failed = [...settled('refused'), ...waiting.filter(refusalOf)];
  const reasons = failed.map((address) => `${address} (${refusalOf(address)?.response ?? 'earlier'})`);
  const others = failed.length < recipients.length ? ' The other recipients got the mail.' : '';
  return {
    responseStatus: parseInt(answer.response ?? '') || null,
    error: failed.length > 0 ? `The mail server refused ${reasons.join(', ')}.${others}` : null,
    final: accepted.length + refused.length === waiting.length,
    accepted,
    refused,
  };
}
