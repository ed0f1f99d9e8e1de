import manifest from '../../../package.json';
import { RowproofError } from '../../core/errors';
import type { Severity } from '../../core/events/catalog';
import { messageInWords } from '../../core/events/in-words';
import type { CloudEvent } from '../../core/events/views';
import { signatureHeaders } from '../../operations/subscriptions/signing';
import type { Subscription } from '../../store/client';
import { unseal } from '../../store/secrets';
import { post } from './post';
import type { SendResult } from './result';

const ICONS: Record<Severity, string> = { INFO: 'ℹ️', WARNING: '⚠️', CRITICAL: '🚨' };

/** Names go in plain-text blocks, or escaped, so that none can become a mention or a link. */
function toSlackMessage({ severity, data }: CloudEvent): object {
  const { title, url } = data;
  const message = messageInWords(data.message, data);
  const escape = (text: string): string =>
    text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  const plain = (text: string): object => ({
    type: 'section',
    text: { type: 'plain_text', text: escape(text), emoji: false },
  });
  return {
    text: `${escape(title)}\n${escape(message)}\n${escape(url)}`,
    mrkdwn: false,
    blocks: [
      plain(`${ICONS[severity]} ${title}`),
      ...(message ? [plain(message)] : []),
      { type: 'context', elements: [{ type: 'mrkdwn', text: `<${escape(url)}|Open in Rowproof>` }] },
    ],
  };
}

export async function sendWebhook(
  { id, url, format, sealedSecret }: Subscription,
  event: CloudEvent,
  signal: AbortSignal,
): Promise<SendResult> {
  const secret = unseal(sealedSecret ?? '', id);
  if (secret === undefined) {
    throw new RowproofError(
      'AUTHENTICATION_FAILED',
      "The webhook's secret was sealed with another ROWPROOF_SECRET. Restore that one, or set a new secret.",
    );
  }
  const slack = format === 'slack';
  const body = JSON.stringify(slack ? toSlackMessage(event) : event);
  const headers = {
    'content-type': `application/${slack ? 'json' : 'cloudevents+json'}; charset=utf-8`,
    'user-agent': `Rowproof/${manifest.version}`,
    ...signatureHeaders(secret, event.id, body),
  };
  return post({ url: new URL(url ?? ''), headers, body }, signal);
}
