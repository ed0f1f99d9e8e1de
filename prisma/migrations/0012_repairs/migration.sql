ALTER TABLE "Reconciliation" ADD "cancelledBy" TEXT, ADD "settlesAt" TIMESTAMPTZ(3);
ALTER TABLE "ReconciledRow" ADD "print" TEXT;

-- Every validating action has this field, and no text inside JSON can hold its bare quotes.
UPDATE "Automation" SET "steps" = replace("steps", '"validation_reconcile":', '"settle_seconds":60,"validation_reconcile":');
UPDATE "Firing" SET "steps" = replace("steps", '"validation_reconcile":', '"settle_seconds":60,"validation_reconcile":');

ALTER TABLE "Reconciliation" ADD "cascadedTo" TEXT[] DEFAULT '{}';
