CREATE TABLE "QueuedJob" (
  "id" BIGSERIAL PRIMARY KEY,
  "kind" TEXT NOT NULL,
  "subjectId" TEXT NOT NULL,
  "part" INTEGER NOT NULL DEFAULT 0,
  "ownerId" TEXT,
  "lane" TEXT,
  "width" INTEGER NOT NULL DEFAULT 1,
  "affinity" TEXT,
  "priority" INTEGER NOT NULL DEFAULT 0,
  "paused" BOOLEAN NOT NULL DEFAULT false,
  "dueAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "workerId" TEXT,
  "claims" INTEGER NOT NULL DEFAULT 0,
  "failures" INTEGER NOT NULL DEFAULT 0
) WITH (fillfactor = 50);
CREATE UNIQUE INDEX "QueuedJob_subjectId_kind_part_key" ON "QueuedJob" ("subjectId", "kind", "part");

-- Whatever was waiting or under way gets its job. A run and a table queue their slices again themselves.
INSERT INTO "QueuedJob" (kind, "subjectId", lane, width)
SELECT 'run', id, 'runs', 5 FROM "Run" r
WHERE status IN ('PENDING', 'RUNNING') AND NOT EXISTS (SELECT FROM "WorkflowTable" WHERE "runId" = r.id) ORDER BY "startedAt";

INSERT INTO "QueuedJob" (kind, "subjectId", lane)
SELECT 'reconciliation', id, "targetKey" FROM "Reconciliation" WHERE status IN ('PENDING', 'RUNNING') ORDER BY "startedAt";

INSERT INTO "QueuedJob" (kind, "subjectId", "ownerId", affinity, paused)
SELECT 'table', t.id, w.id, w.affinity, w.paused FROM "WorkflowTable" t JOIN "Workflow" w ON w.id = t."workflowId"
WHERE t.state <> 'DONE' ORDER BY w."startedAt", t.position;

INSERT INTO "QueuedJob" (kind, "subjectId") SELECT 'firing', id FROM "Firing" WHERE "endedAt" IS NULL ORDER BY "firedAt";

INSERT INTO "QueuedJob" (kind, "subjectId", "ownerId", lane, priority, paused, "dueAt")
SELECT 'delivery', d.id, s.id, s.id, d.manual::int, NOT (s.enabled OR d.manual), d."nextAttemptAt"
FROM "Delivery" d JOIN "Subscription" s ON s.id = d."subscriptionId" WHERE d."nextAttemptAt" IS NOT NULL ORDER BY d."nextAttemptAt";

-- The schema "pgboss" is dropped only if it holds Rowproof's queues and no other program's.
DO $$ BEGIN
  IF to_regclass('pgboss.queue') IS NULL OR NOT has_table_privilege('pgboss.queue', 'SELECT') THEN RETURN; END IF;
  INSERT INTO "QueuedJob" (kind, "subjectId")
  SELECT DISTINCT 'event', data ->> 'id' FROM pgboss.job WHERE name = 'platform-events' AND state IN ('created', 'retry', 'active');
  IF EXISTS (SELECT FROM pgboss.queue WHERE name = 'blocking-firings') AND NOT EXISTS (
    SELECT FROM pgboss.queue
    WHERE name !~ '^(abandoned|slices|runs|reconciliations|workflows(_\w+)?|(blocking-)?firings|platform-events|__pgboss__.*)$'
  ) THEN DROP SCHEMA pgboss CASCADE; END IF;
EXCEPTION WHEN insufficient_privilege THEN RETURN;
END $$;

ALTER TABLE "Run" DROP "attempt";
ALTER TABLE "Slice" DROP "holder", DROP "leaseUntil";
ALTER TABLE "Reconciliation" DROP "attempt", DROP "leaseUntil";
ALTER TABLE "WorkflowTable" DROP "ticket", DROP "attempt", DROP "workedUntil";
ALTER TABLE "WorkflowPartition" DROP "ticket", DROP "attempt";
ALTER TABLE "Firing" DROP "version";
ALTER TABLE "Delivery" DROP "attempt", DROP "leaseUntil";
DROP INDEX "Delivery_subscriptionId_nextAttemptAt_idx";
