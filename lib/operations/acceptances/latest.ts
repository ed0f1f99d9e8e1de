import { type Run, store } from '../../store/client';

/** The last run of each entity that compared rows, and the runs of the last sign-off. Newest first. */
export function latestRuns(pipelineId: string): Promise<Run[]> {
  return store().$queryRaw<Run[]>`
    SELECT * FROM "Run" WHERE id IN (
      SELECT run.id FROM "Entity" e, LATERAL (
        SELECT id FROM "Run" WHERE "entityId" = e.id AND found IS NOT NULL ORDER BY "startedAt" DESC LIMIT 1
      ) run WHERE e."pipelineId" = ${pipelineId}
      UNION SELECT id FROM "Run" WHERE found IS NOT NULL AND "suiteId" = (
        SELECT id FROM "Suite" WHERE "pipelineId" = ${pipelineId} AND signoff IS NOT NULL ORDER BY "startedAt" DESC LIMIT 1)
    ) ORDER BY "startedAt" DESC`;
}
