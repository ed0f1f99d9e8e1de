CREATE TABLE "User" (
  "id" TEXT PRIMARY KEY,
  "email" TEXT NOT NULL,
  "passwordHash" TEXT NOT NULL,
  "role" TEXT NOT NULL,
  "disabled" BOOLEAN NOT NULL DEFAULT false,
  "signInVersion" INTEGER NOT NULL DEFAULT 0,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "User_email_key" ON "User" ("email");

CREATE TABLE "ApiToken" (
  "id" TEXT PRIMARY KEY,
  "userId" TEXT NOT NULL REFERENCES "User" ON DELETE CASCADE ON UPDATE CASCADE,
  "name" TEXT NOT NULL,
  "hash" TEXT NOT NULL,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "ApiToken_hash_key" ON "ApiToken" ("hash");
CREATE INDEX "ApiToken_userId_idx" ON "ApiToken" ("userId");

CREATE TABLE "Connection" (
  "id" TEXT PRIMARY KEY,
  "name" TEXT NOT NULL,
  "endpoint" TEXT NOT NULL,
  "sealedPassword" TEXT,
  "timeZone" TEXT NOT NULL,
  "policy" TEXT,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "deletedAt" TIMESTAMPTZ(3)
);

CREATE TABLE "Pipeline" (
  "id" TEXT PRIMARY KEY,
  "name" TEXT NOT NULL,
  "sourceConnectionId" TEXT NOT NULL REFERENCES "Connection" ON DELETE RESTRICT ON UPDATE CASCADE,
  "targetConnectionId" TEXT NOT NULL REFERENCES "Connection" ON DELETE RESTRICT ON UPDATE CASCADE,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE "Entity" (
  "id" TEXT PRIMARY KEY,
  "pipelineId" TEXT NOT NULL REFERENCES "Pipeline" ON DELETE CASCADE ON UPDATE CASCADE,
  "sourceTable" TEXT NOT NULL,
  "definition" TEXT NOT NULL,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX "Entity_pipelineId_idx" ON "Entity" ("pipelineId");

CREATE TABLE "Run" (
  "id" TEXT PRIMARY KEY,
  "pipelineId" TEXT,
  "entityId" TEXT REFERENCES "Entity" ON DELETE SET NULL ON UPDATE CASCADE,
  "frozen" TEXT NOT NULL,
  "status" TEXT NOT NULL,
  "outcome" TEXT NOT NULL,
  "progress" TEXT,
  "attempt" INTEGER NOT NULL DEFAULT 0,
  "work" TEXT,
  "recorded" INTEGER NOT NULL DEFAULT 0,
  "capped" BOOLEAN NOT NULL DEFAULT false,
  "discarded" INTEGER NOT NULL DEFAULT 0,
  "byColumn" TEXT NOT NULL DEFAULT '[]',
  "startedBy" TEXT NOT NULL,
  "startedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "endedAt" TIMESTAMPTZ(3)
);
CREATE INDEX "Run_entityId_startedAt_idx" ON "Run" ("entityId", "startedAt");
CREATE INDEX "Run_pipelineId_startedAt_idx" ON "Run" ("pipelineId", "startedAt");
CREATE INDEX "Run_startedAt_idx" ON "Run" ("startedAt");
CREATE UNIQUE INDEX "Run_one_active_per_entity" ON "Run" ("entityId") WHERE "status" IN ('PENDING', 'RUNNING');

CREATE TABLE "Slice" (
  "runId" TEXT NOT NULL REFERENCES "Run" ON DELETE CASCADE ON UPDATE CASCADE,
  "index" INTEGER NOT NULL,
  "keys" TEXT,
  "done" BOOLEAN NOT NULL DEFAULT false,
  "holder" TEXT,
  "leaseUntil" TIMESTAMPTZ(3),
  "tally" TEXT,
  PRIMARY KEY ("runId", "index")
);

CREATE TABLE "Difference" (
  "id" TEXT PRIMARY KEY,
  "runId" TEXT NOT NULL REFERENCES "Run" ON DELETE CASCADE ON UPDATE CASCADE,
  "slice" INTEGER,
  "section" INTEGER NOT NULL,
  "position" INTEGER NOT NULL,
  "type" TEXT NOT NULL,
  "columns" TEXT[],
  "body" TEXT NOT NULL,
  "locator" TEXT,
  "skipReason" TEXT
);
CREATE INDEX "Difference_runId_section_position_idx" ON "Difference" ("runId", "section", "position");

CREATE TABLE "Reconciliation" (
  "id" TEXT PRIMARY KEY,
  "runId" TEXT REFERENCES "Run" ON DELETE SET NULL ON UPDATE CASCADE,
  "targetKey" TEXT NOT NULL,
  "frozen" TEXT NOT NULL,
  "status" TEXT NOT NULL,
  "attempt" INTEGER NOT NULL DEFAULT 0,
  "leaseUntil" TIMESTAMPTZ(3),
  "selected" INTEGER NOT NULL,
  "result" TEXT,
  "errorCode" TEXT,
  "errorMessage" TEXT,
  "startedBy" TEXT NOT NULL,
  "startedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "endedAt" TIMESTAMPTZ(3)
);
CREATE INDEX "Reconciliation_runId_idx" ON "Reconciliation" ("runId");
CREATE INDEX "Reconciliation_targetKey_idx" ON "Reconciliation" ("targetKey");

CREATE TABLE "ReconciledRow" (
  "reconciliationId" TEXT NOT NULL REFERENCES "Reconciliation" ON DELETE CASCADE ON UPDATE CASCADE,
  "differenceId" TEXT NOT NULL,
  "result" TEXT,
  "reason" TEXT,
  PRIMARY KEY ("reconciliationId", "differenceId")
);

CREATE TABLE "AuditEvent" (
  "id" TEXT PRIMARY KEY,
  "actor" TEXT NOT NULL,
  "action" TEXT NOT NULL,
  "subjectId" TEXT,
  "summary" TEXT NOT NULL,
  "at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX "AuditEvent_at_idx" ON "AuditEvent" ("at");
