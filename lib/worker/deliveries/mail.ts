import { createTransport } from 'nodemailer';
import { messageOf, RowproofError } from '../../core/errors';
import type { CloudEvent } from '../../core/events/views';
import { hostOf } from '../../operations/subscriptions/address-guard';
import type { Subscription } from '../../store/client';
import { attemptSeconds, siteAddress } from '../../store/settings';
import { mailBody } from './mail-body';
import type { SendResult } from './result';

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
    ...(['localhost', '127.0.0.1', '::1'].includes(hostOf(url)) && { 'tls.rejectUnauthorized': false }),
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

export async function sendMail({ name, recipients }: Subscription, event: CloudEvent): Promise<SendResult> {
  const url = serverUrl();
  const transport = createTransport(url.href);
  try {
    const { rejected, response } = await transport.sendMail({
      from: senderFor(url),
      to: recipients.map((address) => ({ name: '', address })),
      subject: `[Rowproof] ${event.data.title}`,
      // The same id in every attempt lets a mailbox drop a repeat.
      messageId: `<${event.id}@rowproof>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
      ...mailBody(event, name),
    });
    const responseStatus = parseInt(response) || null;
    if (rejected.length === 0) return { responseStatus, error: null };
    // Another attempt would repeat the mail to those who have it.
    const error = `The mail server refused ${rejected.join(', ')}. The other recipients got the mail.`;
    return { responseStatus, error, final: true };
  } catch (error) {
    const { responseCode = null, code } = error as { responseCode?: number; code?: string };
    return {
      responseStatus: responseCode,
      error: messageOf(error),
      // A wrong password is ours to mend, and the mail should then still go.
      final: responseCode !== null && responseCode >= 550 && code !== 'EAUTH',
    };
  } finally {
    transport.close();
  }
}
