import type { IncomingHttpHeaders } from 'node:http';

/** No page of another site can make a browser send these headers, since no answer of ours allows it. */
function bringsToken(headers: IncomingHttpHeaders): boolean {
  // A browser adds a proxy's sign-in by itself. Anything else is a token, with or without "Bearer".
  const isToken = /^(?!(?:Basic|Digest|Negotiate|NTLM) )./i.test(headers.authorization ?? '');
  return isToken || headers['x-trigger-token'] !== undefined;
}

export function isOwnOrigin(address: string, headers: IncomingHttpHeaders, publicUrl: URL | null): boolean {
  const url = URL.parse(address);
  if (!url?.host) return false;
  if (url.host === publicUrl?.host) return url.protocol === 'https:' || publicUrl.protocol === 'http:';
  return [
    headers.host,
    String(headers['x-forwarded-host'] ?? '')
      .split(',')[0]
      ?.trim(),
  ].includes(url.host);
}

/**
 * Whether a browser was made to send this by another site, and so with a cookie that is not that site's to use.
 * A write with neither header comes from a program, which has only the cookies given to it.
 */
export function isFromAnotherSite(headers: IncomingHttpHeaders, publicUrl: URL | null): boolean {
  if (bringsToken(headers)) return false;
  if (headers.origin !== undefined) return !isOwnOrigin(headers.origin, headers, publicUrl);
  return ['cross-site', 'same-site'].includes(String(headers['sec-fetch-site']));
}
