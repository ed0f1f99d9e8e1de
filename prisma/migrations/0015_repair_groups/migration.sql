ALTER TABLE "Reconciliation" ADD "groupId" TEXT, ADD "suiteId" TEXT;
UPDATE "Reconciliation" SET "groupId" = id;
ALTER TABLE "Reconciliation" ALTER "groupId" SET NOT NULL;
CREATE INDEX "Reconciliation_groupId_idx" ON "Reconciliation" ("groupId");
CREATE INDEX "Reconciliation_suiteId_idx" ON "Reconciliation" ("suiteId");
