import { z } from 'zod';
import { isTimeZone, UTC } from './zone';

export const timeZoneSchema = z
  .string()
  .max(60)
  .refine(isTimeZone, 'must be a time zone such as UTC, Europe/Berlin or +05:30')
  .transform((zone) => (/^(?:(?:Etc\/)?(?:UTC|GMT)|[+-]00:00)$/i.test(zone) ? UTC : zone))
  .pipe(z.string());
