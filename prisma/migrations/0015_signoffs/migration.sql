ALTER TABLE "Suite"
  ADD "pipelineId" TEXT,
  ADD "signoff" TEXT,
  ADD "status" TEXT,
  ADD "survey" TEXT,
  ADD "marks" TEXT,
  ADD "failure" TEXT,
  ADD "acceptances" TEXT,
  ADD "signedBy" TEXT,
  ADD "signedAt" TIMESTAMPTZ(3),
  ADD "endedAt" TIMESTAMPTZ(3);

UPDATE "Suite" s SET "pipelineId" = own."pipelineId" FROM (
  SELECT "suiteId", min("pipelineId") AS "pipelineId" FROM "Run" GROUP BY "suiteId" HAVING count(DISTINCT "pipelineId") = 1
) own WHERE own."suiteId" = s.id;

CREATE INDEX "Suite_pipelineId_startedAt_idx" ON "Suite" ("pipelineId", "startedAt");
