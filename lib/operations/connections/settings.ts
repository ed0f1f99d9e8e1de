import { X509Certificate } from 'node:crypto';
import { z } from 'zod';
import { parseUrl } from '../../connectors/url';
import { type Endpoint, tlsModes } from '../../core/endpoint';
import { guardedField } from '../../core/errors';
import type { Connection } from '../../store/client';
import { seal } from '../../store/secrets';
import { confined } from './confine';
import { addressOf, passwordOf } from './connection';
import { exposingChange } from './exposing-change';

function isCertificate(pem: string): boolean {
  try {
    return Boolean(new X509Certificate(pem));
  } catch {
    return false;
  }
}

export const urlSchema = z
  .string()
  .min(1)
  .max(4000)
  .describe('postgresql://…, mysql://…, mariadb://…, mongodb://… or sqlite:PATH');

/** Each of these overrides what the URL says. */
export const endpointFields = {
  password: z.string().max(2000).optional(),
  tlsMode: z.enum(tlsModes).optional(),
  tlsCa: z
    .string()
    .trim()
    .max(300_000)
    .refine((pem) => pem === '' || isCertificate(pem), 'must be a certificate in PEM form')
    .optional(),
};

type Settings = z.output<z.ZodObject<typeof endpointFields>> & { url?: string };

/** The endpoint that these settings describe, with what they leave out taken from a saved connection. */
export function endpointFrom({ url, password, tlsMode, tlsCa }: Settings, saved?: Connection): Endpoint {
  const before = saved && addressOf(saved);
  const given = url === undefined && before ? { ...before, password: '' } : parseUrl(url ?? '');
  const endpoint = {
    ...given,
    password: password ?? given.password,
    tlsMode: tlsMode ?? given.tlsMode,
    tlsCa: tlsCa ?? before?.tlsCa ?? '',
  };
  confined(endpoint);
  if (
    !saved?.sealedPassword ||
    !before ||
    password !== undefined ||
    endpoint.password !== '' ||
    endpoint.host === ''
  )
    return endpoint;
  const change = exposingChange(before, endpoint);
  if (change) throw guardedField('password', `Enter the password again when ${change}.`);
  return { ...endpoint, password: passwordOf(saved) };
}

export function storedEndpoint(
  id: string,
  { password, ...address }: Endpoint,
): Pick<Connection, 'endpoint' | 'sealedPassword'> {
  return { endpoint: JSON.stringify(address), sealedPassword: password === '' ? null : seal(password, id) };
}
