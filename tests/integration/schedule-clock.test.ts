/** The tick of a schedule, on a real store and a clock that the test moves. */
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { firingAfter } from '@/lib/operations/scheduler/cron';
import { previewJob } from '@/lib/operations/scheduler/jobs';
import { closeStore, store } from '@/lib/store/client';
import { migrate } from '@/lib/store/migrate';
import { tick } from '@/lib/worker/scheduler/tick';
import { createDatabase, dropDatabases } from '../support/databases';

const MINUTE = 60_000;

beforeAll(async () => {
  const { url } = await createDatabase('postgresql');
  vi.stubEnv('DATABASE_URL', url);
  await migrate('prisma/migrations');
  vi.useFakeTimers({ toFake: ['Date'] });
});
afterAll(async () => {
  vi.useRealTimers();
  await closeStore();
  await dropDatabases();
});

/** Adds the jobs just after `start`, then wakes at each given minute. Returns the UTC times at which each fired. */
async function firingTimes(start: string, zone: string, crons: string[], minutes: number[]) {
  vi.setSystemTime(Date.parse(start) + MINUTE);
  const jobs = crons.map((cron_expression) => ({
    id: crypto.randomUUID(),
    timing: { cron_expression, timezone_name: zone },
    fired: [],
    previewed: [],
  }));
  for (const { id, timing, previewed } of jobs) {
    const { next_runs } = await previewJob({ id: '', email: '', role: 'VIEWER' }, timing);
    previewed.push(
      ...next_runs.filter((time) => Date.parse(time) <= Date.parse(start) + minutes.at(-1) * MINUTE),
    );
    await store().$transaction(async (transaction) => {
      const nextRunAt = firingAfter(timing, new Date());
      await transaction.automation.create({
        data: {
          id,
          kind: 'job',
          name: id,
          enabled: true,
          ownerId: '',
          steps: '[]',
          timing: JSON.stringify({ ...timing, schedule: null }),
          nextRunAt,
        },
      });
    });
  }
  for (const minute of minutes) {
    const now = new Date(Date.parse(start) + minute * MINUTE + 1000);
    for (const { id } of jobs) await tick(id, now);
    for (const { automationId, skipped } of await store().firing.findMany()) {
      expect(skipped).toBe(0);
      jobs.find(({ id }) => id === automationId).fired.push(now.toISOString());
    }
    await store().firing.deleteMany();
  }
  await store().automation.deleteMany();
  const clockTimes = (times: string[]) => times.map((time) => time.slice(11, 16)).join(' ');
  return {
    fired: jobs.map(({ fired }) => clockTimes(fired)),
    previewed: jobs.map(({ previewed }) => clockTimes(previewed)),
  };
}

const halfHours = Array.from({ length: 8 }, (_, index) => (index + 1) * 30);

test('a time that the clocks skip fires once, in the hour that they land on', async () => {
  // 02:00 becomes 03:00 at 07:00 UTC.
  const expected = ['07:30', '07:30', '06:00 07:00 08:00 09:00', '08:00'];
  expect(
    await firingTimes(
      '2099-03-08T05:00Z',
      'America/New_York',
      ['30 2 * * *', '30 2,3 * * *', '0 * * * *', '0 4 * * *'],
      halfHours,
    ),
  ).toEqual({ fired: expected, previewed: expected });
});

test('a time that the clocks repeat fires once, and an hourly job stays hourly', async () => {
  // 02:00 becomes 01:00 at 06:00 UTC.
  const expected = ['05:30', '05:00 05:30 07:00 07:30', '05:00 06:00 07:00 08:00', '08:00'];
  expect(
    await firingTimes(
      '2099-11-01T04:00Z',
      'America/New_York',
      ['30 1 * * *', '0,30 1-2 * * *', '0 * * * *', '0 3 * * *'],
      halfHours,
    ),
  ).toEqual({ fired: expected, previewed: expected });
});

test('however many ticks an outage swallows, one firing makes up for them', async () => {
  const { fired } = await firingTimes(
    '2099-12-01T00:00Z',
    'UTC',
    ['0 * * * *', '0 9 * * *'],
    [320, 330, 360],
  );
  expect(fired).toEqual(['05:20 06:00', '']);
});
