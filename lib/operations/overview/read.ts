import { z } from 'zod';
import { type EntityStatus, overviewSchema, RECENT_RUNS, syncVerdict } from '../../core/overview';
import { MAX_LISTED } from '../../core/run/options';
import { isActive } from '../../core/run/summary';
import { type Tone, verdictOf, whyOutdated } from '../../core/run/verdict';
import { type Run, store } from '../../store/client';
import { defineOperation } from '../operation';
import { listPipelines } from '../pipelines/read';
import { outdatedRuns } from '../runs/outdated';
import { outcomeOf } from '../runs/run';

type Brief = Pick<Run, 'id' | 'entityId' | 'status' | 'startedAt' | 'found'> & { tone: Tone | null };
type Last = Pick<Run, 'id' | 'entityId' | 'status' | 'startedAt' | 'outcome' | 'frozen'>;

function lastOf(run: Last | undefined, outdated: Set<string>): Pick<EntityStatus, 'state' | 'last'> {
  if (!run) return { state: 'unchecked', last: null };
  const outcome = outcomeOf(run);
  const { tone, headline } = verdictOf({ ...outcome, outdated: outdated.has(run.id) });
  const { toleratedValues } = outcome.scope;
  return {
    state: tone === 'active' || tone === 'stopped' ? 'unchecked' : tone,
    last: {
      jobId: run.id,
      headline,
      startedAt: run.startedAt.toISOString(),
      tolerated: toleratedValues > 0,
      toleratedValues,
    },
  };
}

function toneOf({ status, tone }: Brief): Tone {
  if (isActive(status)) return 'active';
  return status === 'CANCELLED' ? 'stopped' : (tone ?? 'failed');
}

export const getOverview = defineOperation({
  name: 'getOverview',
  summary:
    'Say whether everything is in sync: every pipeline and entity, with its last verdict and recent outcomes',
  permission: 'view',
  input: z.strictObject({}),
  output: overviewSchema,
  async run(_, { caller }) {
    const { items: pipelines } = await listPipelines(caller, { limit: MAX_LISTED });
    const entities = await store().entity.findMany({
      select: { id: true, pipelineId: true, sourceTable: true },
      orderBy: [{ sourceTable: 'asc' }, { createdAt: 'asc' }, { id: 'asc' }],
    });
    // Both read the end of an index for each entity, so the number of runs does not matter.
    const briefs = await store().$queryRaw<Brief[]>`
      SELECT run.* FROM "Entity" e, LATERAL (
        SELECT id, "entityId", status, "startedAt", found, tone FROM "Run"
        WHERE "entityId" = e.id AND NOT refused ORDER BY "startedAt" DESC LIMIT ${RECENT_RUNS}) run
      ORDER BY run."startedAt"`;
    const lasts = await store().$queryRaw<Last[]>`
      SELECT run.* FROM "Entity" e, LATERAL (
        SELECT id, "entityId", status, "startedAt", outcome, frozen FROM "Run"
        WHERE "entityId" = e.id AND status NOT IN ('PENDING', 'RUNNING', 'CANCELLED') AND NOT refused
        ORDER BY "startedAt" DESC LIMIT 1) run`;

    const outdated = await outdatedRuns(lasts);
    const lastRuns = new Map(lasts.map((run) => [run.entityId, run]));
    const statuses = new Map(
      entities.map(({ id, sourceTable }): [string, EntityStatus] => [
        id,
        { id, sourceTable, ...lastOf(lastRuns.get(id), outdated), recent: [] },
      ]),
    );
    for (const run of briefs) {
      const last = lastRuns.get(run.entityId);
      const judged = last?.id === run.id && { ...outcomeOf(last), outdated: outdated.has(run.id) };
      const brief = {
        jobId: run.id,
        tone: judged ? verdictOf(judged).tone : toneOf(run),
        outdated: judged && whyOutdated(judged) !== undefined,
        startedAt: run.startedAt.toISOString(),
        found: run.found,
      };
      statuses.get(run.entityId ?? '')?.recent.push(brief);
    }
    return {
      inSync: syncVerdict([...statuses.values()]).state === 'match',
      pipelines: pipelines.map((pipeline) => ({
        pipeline,
        entities: entities.flatMap(
          ({ id, pipelineId }) => (pipelineId === pipeline.id && statuses.get(id)) || [],
        ),
      })),
    };
  },
});
