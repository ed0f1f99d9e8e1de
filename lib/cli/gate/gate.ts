import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import {
  ADDRESS_HEADER,
  FORM_TOO_LARGE,
  MAX_FORM_BYTES,
  MAX_SIGN_IN_BYTES,
  SIGN_IN_TOO_LARGE,
} from '../../core/access/requests';
import { type ErrorCode, statusOf } from '../../core/errors';
import { ssoSettings } from '../../store/sso-settings';
import { addressOf, readTrustedProxies } from './client-address';
import { isFromAnotherSite, isOwnOrigin } from './origin';
import { contentPolicy, fixedHeaders } from './security-headers';

/** These count their bodies as they read them, each against a limit of its own. */
const OWN_LIMIT = /^\/(?:api\/|data-comparison\/|mcp\b)/;

export function refuse(response: ServerResponse, code: ErrorCode, message: string): void {
  response.writeHead(statusOf(code), {
    'Content-Type': 'application/json',
    'Cache-Control': 'no-store',
  });
  response.end(JSON.stringify({ error: { code, message } }));
}

/** A call without a cookie gets its 401 further on, and MCP never reads one. */
function actsForBrowser({ method = '', url = '', headers }: IncomingMessage): boolean {
  if (['GET', 'HEAD', 'OPTIONS'].includes(method) || /^\/mcp\b/.test(url)) return false;
  return Boolean(headers.cookie) || !/^\/(?:api\/(?!auth\/)|data-comparison\/)/.test(url);
}

function sizeRefusal({ url = '', headers }: IncomingMessage): string | undefined {
  if (OWN_LIMIT.test(url)) return undefined;
  const length = Number(headers['content-length']);
  if (/^\/login\b/.test(url) && length > MAX_SIGN_IN_BYTES) return SIGN_IN_TOO_LARGE;
  return length > MAX_FORM_BYTES ? FORM_TOO_LARGE : undefined;
}

/** Every request passes here first. The settings are read at once, so that a wrong one stops the start. */
export function gate(handle: RequestListener): RequestListener {
  const publicUrl = URL.parse(process.env.ROWPROOF_PUBLIC_URL ?? '');
  const proxies = readTrustedProxies(process.env.ROWPROOF_TRUSTED_PROXIES);
  const provider = URL.parse(ssoSettings()?.issuer ?? '')?.origin;
  const fixed = fixedHeaders(publicUrl);

  return (request, response) => {
    const { headers } = request;
    // Next finds the nonce for its scripts in the request's policy.
    headers['content-security-policy'] = contentPolicy(provider);
    response.setHeaders(fixed).setHeader('Content-Security-Policy', headers['content-security-policy']);
    headers[ADDRESS_HEADER] = addressOf(request, proxies);

    if (actsForBrowser(request) && isFromAnotherSite(headers, publicUrl)) {
      const message =
        'A request from another site may not use the sign-in cookie. Send an API token, or set ROWPROOF_PUBLIC_URL if a proxy is in front.';
      return refuse(response, 'FORBIDDEN', message);
    }
    const tooLarge = sizeRefusal(request);
    if (tooLarge) return refuse(response, 'TOO_LARGE', tooLarge);

    // Next checks an action's origin again, and knows no public address.
    if (headers.origin && isOwnOrigin(headers.origin, headers, publicUrl))
      headers['x-forwarded-host'] = new URL(headers.origin).host;
    // After an action, Next would call this server in the proxy's protocol. The public address tells it instead.
    if (publicUrl) delete headers['x-forwarded-proto'];
    handle(request, response);
  };
}
