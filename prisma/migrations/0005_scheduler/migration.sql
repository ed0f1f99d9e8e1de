CREATE TABLE "Automation" (
  "id" TEXT PRIMARY KEY,
  "kind" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "description" TEXT,
  "enabled" BOOLEAN NOT NULL,
  "ownerId" TEXT NOT NULL,
  "roleLimit" TEXT,
  "steps" TEXT NOT NULL,
  "timing" TEXT,
  "nextRunAt" TIMESTAMPTZ(3),
  "eventType" TEXT,
  "eventPipelineId" TEXT,
  "tokenHash" TEXT,
  "lastRunAt" TIMESTAMPTZ(3),
  "lastSuccessAt" TIMESTAMPTZ(3),
  "lastError" TEXT,
  "lastErrorAt" TIMESTAMPTZ(3),
  "lastWarning" TEXT,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "updatedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE "Firing" (
  "id" TEXT PRIMARY KEY,
  "automationId" TEXT REFERENCES "Automation" ON DELETE CASCADE ON UPDATE CASCADE,
  "source" TEXT NOT NULL,
  "firedById" TEXT,
  "firedBy" TEXT,
  "eventIds" TEXT[],
  "causedBy" TEXT[],
  "status" TEXT NOT NULL,
  "version" INTEGER NOT NULL DEFAULT 0,
  "steps" TEXT NOT NULL,
  "message" TEXT,
  "skipped" INTEGER NOT NULL DEFAULT 0,
  "firedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "endedAt" TIMESTAMPTZ(3)
);
CREATE INDEX "Firing_automationId_firedAt_idx" ON "Firing" ("automationId", "firedAt");

CREATE TABLE "FiringStart" (
  "firingId" TEXT NOT NULL REFERENCES "Firing" ON DELETE CASCADE ON UPDATE CASCADE,
  "step" INTEGER NOT NULL,
  "subjectId" TEXT NOT NULL,
  "position" INTEGER NOT NULL,
  "startedId" TEXT NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  PRIMARY KEY ("firingId", "step", "subjectId", "position")
);
CREATE INDEX "FiringStart_startedId_idx" ON "FiringStart" ("startedId");
