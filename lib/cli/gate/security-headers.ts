import { randomBytes } from 'node:crypto';

/** `provider` is the origin of single sign-on, to which the sign-in form leads. */
export function contentPolicy(provider: string | undefined): string {
  return [
    "default-src 'self'",
    `script-src 'self' 'nonce-${randomBytes(16).toString('base64')}'`,
    // The grids, menus and editors lay themselves out with styles of their own.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self' data:",
    "object-src 'none'",
    "base-uri 'self'",
    `form-action 'self'${provider ? ` ${provider}` : ''}`,
    "frame-ancestors 'none'",
  ].join('; ');
}

export function fixedHeaders(publicUrl: URL | null): Map<string, string> {
  const headers = new Map([
    ['X-Content-Type-Options', 'nosniff'],
    ['X-Frame-Options', 'DENY'],
    ['Referrer-Policy', 'same-origin'],
    ['Cross-Origin-Resource-Policy', 'same-origin'],
    ['Permissions-Policy', 'camera=(), microphone=(), geolocation=(), payment=(), usb=()'],
  ]);
  // Browsers heed these two only over TLS.
  if (publicUrl?.protocol === 'https:')
    headers
      .set('Strict-Transport-Security', 'max-age=31536000')
      .set('Cross-Origin-Opener-Policy', 'same-origin');
  return headers;
}
