import { z } from 'zod';
import { wholeNumber } from '../run/options';

/** In cron's order. */
export const weekdays = [
  'sunday',
  'monday',
  'tuesday',
  'wednesday',
  'thursday',
  'friday',
  'saturday',
] as const;
export type Weekday = (typeof weekdays)[number];

export const daysAndTimeSchema = z.strictObject({
  days_of_week: z.array(z.enum(weekdays)).max(7).nullish().describe('None means daily'),
  hour: wholeNumber(0, 23),
  minute: wholeNumber(0, 59),
});
export type DaysAndTime = z.infer<typeof daysAndTimeSchema>;

export const timingSchema = z.object({
  cron_expression: z.string(),
  /** Set when the expression was made from it. */
  schedule: daysAndTimeSchema.nullable(),
  timezone_name: z.string(),
});
export type Timing = z.infer<typeof timingSchema>;

export function cronOf({ days_of_week, hour, minute }: DaysAndTime): string {
  const days = weekdays.flatMap((day, number) => (days_of_week?.includes(day) ? [number] : []));
  return `${minute} ${hour} * * ${days.length % weekdays.length === 0 ? '*' : days.join(',')}`;
}
