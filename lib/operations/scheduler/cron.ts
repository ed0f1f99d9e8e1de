import { CronExpressionParser } from 'cron-parser';
import cronstrue from 'cronstrue';
import { type FieldErrors, messageOf } from '../../core/errors';
import type { Timing } from '../../core/scheduler/timing';

type Cron = Pick<Timing, 'cron_expression' | 'timezone_name'>;

const ALIASES = ['@hourly', '@daily', '@weekly', '@monthly', '@yearly', '@annually'];

/** The parser knows a fixed offset only as "UTC+05:30". */
function zoneOf({ timezone_name }: Cron): string {
  return timezone_name.replace(/^[+-]/, 'UTC$&');
}

export function inWords({ cron_expression }: Cron): string {
  const words = cronstrue.toString(cron_expression, { use24HourTimeFormat: true });
  return words.replace(/^At \d\d:\d\d(?::\d\d)?$/, '$&, every day');
}

export function firingAfter(cron: Cron, from: Date): Date {
  return CronExpressionParser.parse(cron.cron_expression, { tz: zoneOf(cron), currentDate: from })
    .next()
    .toDate();
}

export function cronFaults(cron: Cron): FieldErrors {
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
    firingAfter(cron, new Date());
    inWords(cron);
    return {};
  } catch (error) {
    const why = messageOf(error).replace(/^(?:Constraint |\w*\s?Validation )?error[,:] /i, '');
    return refuse(
      /explicit day of month|loop limit/.test(why) ? 'no such date ever comes' : why.replace(/\.$/, ''),
    );
  }
}
