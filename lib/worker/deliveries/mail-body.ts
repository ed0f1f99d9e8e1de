import type { Severity } from '../../core/events/catalog';
import { messageInWords } from '../../core/events/in-words';
import type { CloudEvent } from '../../core/events/views';
import { capitalize } from '../../core/wording';
import { siteAddress } from '../../store/settings';

const COLOURS: Record<Severity, string> = { INFO: '#3b4fd8', WARNING: '#855000', CRITICAL: '#b3201c' };

const MOST_LINKS = 10;

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function factsOf({ time, severity, data }: CloudEvent): [label: string, value: string][] {
  const table = (name: unknown, connection: unknown): unknown => name && `${name} on ${connection}`;
  return Object.entries({
    Severity: capitalize(severity.toLowerCase()),
    Pipeline: data.pipelineName,
    Source: table(data.sourceTable, data.sourceName),
    Target: table(data.targetTable, data.targetName),
    Time: `${time.slice(0, 19).replace('T', ' ')} UTC`,
  }).filter((fact): fact is [string, string] => typeof fact[1] === 'string');
}

/** The event's own page, and for a failed schedule also the runs that failed it. */
function linksOf({ data }: CloudEvent): [label: string, url: string][] {
  const failed = (data.failed ?? []) as { label: string; link: string | null }[];
  const runs = failed.flatMap(({ label, link }): [string, string][] =>
    link ? [[`Open the run of ${label}`, siteAddress() + link]] : [],
  );
  return [...runs.slice(0, MOST_LINKS), [data.jobId ? 'Open the run' : 'Open in Rowproof', data.url]];
}

/** The same content as text and as HTML. Mail programs honour only inline styles. */
export function mailBody(event: CloudEvent, subscription: string): { text: string; html: string } {
  const { title } = event.data;
  const message = messageInWords(event.data.message, event.data);
  const facts = factsOf(event);
  const links = linksOf(event);
  const settings = `${siteAddress()}/settings/notifications`;
  const reason = `You get this through the email subscription "${subscription}".`;
  const rows = facts.map(
    ([label, value]) =>
      `<tr><td style="padding:2px 20px 2px 0;color:#555d6b">${label}</td><td>${escapeHtml(value)}</td></tr>`,
  );
  const buttons = links.map(
    ([label, url]) =>
      `<a href="${escapeHtml(url)}" style="display:inline-block;margin:4px 4px 0 0;padding:7px 14px;border-radius:6px;background:#3b4fd8;color:#fff;text-decoration:none">${escapeHtml(label)}</a>`,
  );
  const lines = (pairs: [string, string][]): string => pairs.map((pair) => pair.join(': ')).join('\n');
  return {
    text: [
      title,
      message,
      lines(facts),
      lines(links),
      `${reason} A Manager can change it at ${settings}\n`,
    ].join('\n\n'),
    html: `<!doctype html>
<html lang="en"><body style="margin:0;padding:24px;background:#f7f8fa;color:#16191f;font:14px/1.5 system-ui,sans-serif">
<div style="max-width:560px;margin:auto;padding:20px 24px;background:#fff;border:1px solid #e2e5ea;border-top:3px solid ${COLOURS[event.severity]};border-radius:8px;overflow-wrap:anywhere">
<h1 style="margin:0 0 8px;font-size:17px">${escapeHtml(title)}</h1>
<p style="margin:0 0 16px;white-space:pre-line">${escapeHtml(message)}</p>
<table role="presentation" style="border-collapse:collapse;font-size:13px">${rows.join('\n')}</table>
<p style="margin:16px 0 0">${buttons.join('\n')}</p>
</div>
<p style="max-width:560px;margin:12px auto;font-size:12px;color:#555d6b">${escapeHtml(reason)} A Manager can <a href="${escapeHtml(settings)}" style="color:inherit">change it</a>.</p>
</body></html>`,
  };
}
