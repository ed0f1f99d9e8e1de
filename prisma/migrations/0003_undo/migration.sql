ALTER TABLE "Reconciliation"
  ADD "entityId" TEXT,
  ADD "dryRun" BOOLEAN NOT NULL DEFAULT false,
  ADD "undoesId" TEXT REFERENCES "Reconciliation" ON DELETE CASCADE ON UPDATE CASCADE;
CREATE INDEX "Reconciliation_entityId_startedAt_idx" ON "Reconciliation" ("entityId", "startedAt");
CREATE INDEX "Reconciliation_undoesId_idx" ON "Reconciliation" ("undoesId");

ALTER TABLE "ReconciledRow" ADD "key" TEXT;

CREATE TABLE "WriteBatch" (
  "id" SERIAL PRIMARY KEY,
  "reconciliationId" TEXT NOT NULL REFERENCES "Reconciliation" ON DELETE CASCADE ON UPDATE CASCADE,
  "landed" BOOLEAN NOT NULL DEFAULT false,
  "ids" TEXT[],
  "inserted" INTEGER NOT NULL,
  "updated" INTEGER NOT NULL,
  "deleted" INTEGER NOT NULL,
  "size" INTEGER NOT NULL,
  "images" BYTEA NOT NULL,
  "differences" TEXT
);
-- The images arrive compressed, and compressing the differences would take longer than the fixes themselves.
ALTER TABLE "WriteBatch" ALTER "images" SET STORAGE EXTERNAL, ALTER "differences" SET STORAGE EXTERNAL, ALTER "ids" SET STORAGE EXTERNAL;
CREATE INDEX "WriteBatch_reconciliationId_idx" ON "WriteBatch" ("reconciliationId");

CREATE INDEX "AuditEvent_actor_at_idx" ON "AuditEvent" ("actor", "at");
CREATE INDEX "AuditEvent_action_at_idx" ON "AuditEvent" ("action", "at");
CREATE INDEX "AuditEvent_subjectId_idx" ON "AuditEvent" ("subjectId");
