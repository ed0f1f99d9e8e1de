CREATE TABLE "FixedSet" (
  "batchId" INTEGER PRIMARY KEY,
  "runId" TEXT NOT NULL REFERENCES "Run" ON DELETE CASCADE ON UPDATE CASCADE,
  "ids" TEXT[]
);
-- Random ids do not compress.
ALTER TABLE "FixedSet" ALTER "ids" SET STORAGE EXTERNAL;
CREATE INDEX "FixedSet_runId_idx" ON "FixedSet" ("runId");
