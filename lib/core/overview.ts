/** The answer to "is everything in sync?". */
import { z } from 'zod';
import { type Tone, withTolerated } from './run/verdict';
import { pipelineSchema } from './views';
import { countOf, formatCount } from './wording';

/** Worst first. */
export const syncStates = ['differ', 'failed', 'unchecked', 'partial', 'match'] as const;
export type SyncState = (typeof syncStates)[number];

const tones = ['match', 'partial', 'differ', 'failed', 'stopped', 'active'] as const satisfies Tone[];

const entityStatusSchema = z.object({
  id: z.string(),
  sourceTable: z.string(),
  state: z.enum(syncStates),
  last: z
    .object({
      jobId: z.string(),
      headline: z.string(),
      startedAt: z.string(),
      tolerated: z.boolean(),
      toleratedValues: z.number(),
    })
    .nullable()
    .describe('The latest run that ended and was neither cancelled nor refused'),
  recent: z
    .array(
      z.object({
        jobId: z.string(),
        tone: z.enum(tones),
        outdated: z.boolean().describe('Whether it is the last verdict, and that no longer holds'),
        startedAt: z.string(),
        found: z.number().nullable().describe('Its differences; null unless it compared rows'),
      }),
    )
    .describe('Oldest first'),
});
export type EntityStatus = z.infer<typeof entityStatusSchema>;

export const overviewSchema = z
  .object({
    inSync: z
      .boolean()
      .describe('Whether the last run of every entity compared everything and found no difference'),
    pipelines: z.array(z.object({ pipeline: pipelineSchema, entities: z.array(entityStatusSchema) })),
  })
  .meta({ id: 'Overview' });
export type Overview = z.infer<typeof overviewSchema>;

export const RECENT_RUNS = 14;

export function isRunning({ recent }: EntityStatus): boolean {
  return recent.at(-1)?.tone === 'active';
}

const PREDICATES: Record<Exclude<SyncState, 'match'>, [one: string, many: string]> = {
  differ: ['differs', 'differ'],
  failed: ['could not be checked', 'could not be checked'],
  unchecked: ['has not been validated yet', 'have not been validated yet'],
  partial: ['was checked only in part', 'were checked only in part'],
};

/** The worst state among some entities, in a sentence. Only full, clean runs make "in sync". */
export function syncVerdict(entities: readonly EntityStatus[]): { state: SyncState; headline: string } {
  const state = syncStates.find((one) => entities.some((entity) => entity.state === one));
  if (!state) return { state: 'unchecked', headline: 'There is no entity to validate yet' };
  const tolerated = entities.reduce((sum, { last }) => sum + (last?.toleratedValues ?? 0), 0);
  if (state === 'match') return { state, headline: withTolerated('Everything is in sync', tolerated) };
  const count = entities.filter((entity) => entity.state === state).length;
  const subject = `${formatCount(count)} of ${countOf(entities.length, 'entity', 'entities')}`;
  return { state, headline: `${subject} ${PREDICATES[state][count === 1 ? 0 : 1]}` };
}
