CREATE TABLE "Acceptance" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "pipelineId" TEXT NOT NULL REFERENCES "Pipeline" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
  "subject" TEXT NOT NULL,
  "reason" TEXT NOT NULL,
  "until" TEXT,
  "seen" TEXT,
  "acceptedBy" TEXT NOT NULL,
  "acceptedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX "Acceptance_pipelineId_idx" ON "Acceptance" ("pipelineId");

ALTER TABLE "Run" ADD COLUMN "markedBy" TEXT, ADD COLUMN "markedSince" INTEGER NOT NULL DEFAULT 0;

-- The outcome is edited as text, since jsonb refuses an escaped NUL.
UPDATE "Run" SET outcome = '{"acceptedCount":0,"acceptanceMatches":{},' || substr(outcome, 2) WHERE outcome LIKE '{"%';
