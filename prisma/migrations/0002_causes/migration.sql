ALTER TABLE "Run" ADD COLUMN "tone" TEXT, ADD COLUMN "found" INTEGER, ADD COLUMN "changedAt" TIMESTAMPTZ(3);

ALTER TABLE "Difference" ADD COLUMN "identity" TEXT, ADD COLUMN "recurrence" TEXT;

CREATE TABLE "DifferenceGroup" (
  "runId" TEXT NOT NULL REFERENCES "Run" ON DELETE CASCADE ON UPDATE CASCADE,
  "index" INTEGER NOT NULL,
  "kind" TEXT NOT NULL,
  "body" TEXT NOT NULL,
  "columns" TEXT[],
  "found" INTEGER NOT NULL,
  "members" TEXT[],
  PRIMARY KEY ("runId", "index")
);
-- Random ids do not compress.
ALTER TABLE "DifferenceGroup" ALTER COLUMN "members" SET STORAGE EXTERNAL;

CREATE TABLE "RunMemory" (
  "runId" TEXT PRIMARY KEY REFERENCES "Run" ON DELETE CASCADE ON UPDATE CASCADE,
  "entityId" TEXT NOT NULL,
  "startedAt" TIMESTAMPTZ(3) NOT NULL,
  "keying" TEXT NOT NULL,
  "rules" TEXT NOT NULL,
  "scope" TEXT NOT NULL,
  "complete" BOOLEAN NOT NULL,
  "identities" TEXT
);
ALTER TABLE "RunMemory" ALTER COLUMN "identities" SET STORAGE EXTERNAL;
CREATE INDEX "RunMemory_entityId_startedAt_idx" ON "RunMemory" ("entityId", "startedAt");
