CREATE TABLE "Suite" (
  "id" TEXT PRIMARY KEY,
  "entityIds" TEXT[],
  "firingId" TEXT,
  "startedBy" TEXT NOT NULL,
  "startedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);

ALTER TABLE "Run" ADD "suiteId" TEXT;
CREATE INDEX "Run_suiteId_idx" ON "Run" ("suiteId");
