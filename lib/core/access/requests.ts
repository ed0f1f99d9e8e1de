/** The site's gate puts the client's address here, in place of whatever the client sent. */
export const ADDRESS_HEADER = 'x-rowproof-address';

export function clientAddress(headers: Pick<Headers, 'get'>): string {
  return headers.get(ADDRESS_HEADER) ?? '';
}

export const MAX_SIGN_IN_BYTES = 64 << 10;
export const SIGN_IN_TOO_LARGE = `A sign-in request may be at most ${MAX_SIGN_IN_BYTES >> 10} kB.`;

/** `next.config.js` repeats it, for a body that does not declare its length. */
export const MAX_FORM_BYTES = 12 << 20;
export const FORM_TOO_LARGE = `What a page sends may be at most ${MAX_FORM_BYTES >> 20} MB.`;
