import type { Severity } from '../../core/events/catalog';
import type { CloudEvent } from '../../core/events/views';
import { capitalize } from '../../core/wording';
import { siteAddress } from '../../store/settings';

const COLOURS: Record<Severity, string> = { INFO: '#3b4fd8', WARNING: '#855000', CRITICAL: '#b3201c' };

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

/** The same content as text and as HTML. Mail programs honour only inline styles. */
export function mailBody(event: CloudEvent, subscription: string): { text: string; html: string } {
  const { title, message, url, jobId } = event.data;
  const facts = factsOf(event);
  const action = jobId ? 'Open the run' : 'Open in Rowproof';
  const settings = `${siteAddress()}/settings/notifications`;
  const reason = `You get this through the email subscription "${subscription}".`;
  const rows = facts.map(
    ([label, value]) =>
      `<tr><td style="padding:2px 20px 2px 0;color:#555d6b">${label}</td><td>${escapeHtml(value)}</td></tr>`,
  );
  return {
    text: [
      title,
      message,
      facts.map(([label, value]) => `${label}: ${value}`).join('\n'),
      `${action}: ${url}`,
      `${reason} A Manager can change it at ${settings}\n`,
    ].join('\n\n'),
    html: `<!doctype html>
<html lang="en"><body style="margin:0;padding:24px;background:#f7f8fa;color:#16191f;font:14px/1.5 system-ui,sans-serif">
<div style="max-width:560px;margin:auto;padding:20px 24px;background:#fff;border:1px solid #e2e5ea;border-top:3px solid ${COLOURS[event.severity]};border-radius:8px;overflow-wrap:anywhere">
<h1 style="margin:0 0 8px;font-size:17px">${escapeHtml(title)}</h1>
<p style="margin:0 0 16px;white-space:pre-line">${escapeHtml(message)}</p>
<table role="presentation" style="border-collapse:collapse;font-size:13px">${rows.join('\n')}</table>
<p style="margin:20px 0 0"><a href="${escapeHtml(url)}" style="display:inline-block;padding:7px 14px;border-radius:6px;background:#3b4fd8;color:#fff;text-decoration:none">${action}</a></p>
</div>
<p style="max-width:560px;margin:12px auto;font-size:12px;color:#555d6b">${escapeHtml(reason)} A Manager can <a href="${escapeHtml(settings)}" style="color:inherit">change it</a>.</p>
</body></html>`,
  };
}
