/** Cron expressions as pg-boss reads them, and the ticks that it is asked to send. */
import cronstrue from 'cronstrue';
import { fromPrisma } from 'pg-boss';
import { type FieldErrors, messageOf } from '../../core/errors';
import type { Timing } from '../../core/scheduler/timing';
import { offsetAt } from '../../core/values/zone';
import type { Transaction } from '../../store/client';
import { enqueue, queue } from '../../store/queue';

type Cron = Pick<Timing, 'cron_expression' | 'timezone_name'>;

const ALIASES = ['@hourly', '@daily', '@weekly', '@monthly', '@yearly', '@annually'];
const DAY_SECONDS = 86_400;

/** pg-boss knows a fixed offset only as "UTC+05:30". */
function zoneOf({ timezone_name }: Cron): string {
  return timezone_name.replace(/^[+-]/, 'UTC$&');
}

export function inWords({ cron_expression }: Cron): string {
  const words = cronstrue.toString(cron_expression, { use24HourTimeFormat: true });
  return words.replace(/^At \d\d:\d\d(?::\d\d)?$/, '$&, every day');
}

export async function firingAfter(cron: Cron, from: Date): Promise<Date> {
  const [next] = (await queue()).previewSchedule(cron.cron_expression, { tz: zoneOf(cron), from, count: 1 });
  if (!next) throw new Error('it never fires');
  return next;
}

export async function cronFaults(cron: Cron): Promise<FieldErrors> {
  const expression = cron.cron_expression;
  const refuse = (why: string): FieldErrors => ({
    cron_expression: `is not a valid cron expression: ${why}`,
  });
  // The parser would pad a short expression, and give "H" another time in every process.
  if (![5, 6].includes(expression.split(/\s+/).length) && !ALIASES.includes(expression))
    return refuse(
      'it takes 5 fields (minute, hour, day of month, month, day of week), or 6 with seconds first',
    );
  if (/[=:;]|\bH\b/i.test(expression)) return refuse('it may hold numbers, names and * , - / ? L #');
  try {
    await firingAfter(cron, new Date());
    inWords(cron);
    return {};
  } catch (error) {
    const why = messageOf(error).replace(/^(?:Constraint |\w*\s?Validation )?error[,:] /i, '');
    return refuse(
      /explicit day of month|loop limit/.test(why) ? 'no such date ever comes' : why.replace(/\.$/, ''),
    );
  }
}

/**
 * Returns a job's next firing. pg-boss sends no tick for a time that the clocks skip, so in the day
 * after a change of the clocks the tick is also queued by hand. Of two ticks only the first counts.
 */
export async function planFiring(
  transaction: Transaction,
  id: string,
  cron: Cron,
  from: Date,
): Promise<Date> {
  const next = await firingAfter(cron, from);
  const second = next.getTime() / 1000;
  if (offsetAt(cron.timezone_name, second) !== offsetAt(cron.timezone_name, second - DAY_SECONDS))
    await enqueue(transaction, 'ticks', { id }, undefined, { startAfter: next });
  return next;
}

/** Starts a job's ticks, or with no `cron` stops them. Returns its next firing. */
export async function setTicks(
  transaction: Transaction,
  id: string,
  cron: Cron | null,
): Promise<Date | null> {
  const [boss, db] = [await queue(), fromPrisma(transaction)];
  if (!cron) return boss.unschedule('ticks', id, { db }).then(() => null);
  // Without `precision`, a six-field expression would tick once a minute at most.
  const options = { db, key: id, tz: zoneOf(cron), missed: 'once', precision: 'second' } as const;
  await boss.schedule('ticks', cron.cron_expression, { id }, options);
  return planFiring(transaction, id, cron, new Date());
}
