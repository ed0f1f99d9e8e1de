-- A run that did not record its own options was given those that were not the defaults of its day. The document is
-- edited as text, since jsonb refuses an escaped NUL.
UPDATE "Run" SET frozen = '{"own":{"comparisonKey":[],"columnMapping":{},"options":' || (
  SELECT coalesce(jsonb_object_agg(key, value), '{}')::text FROM (
    SELECT * FROM jsonb_each(substring(frozen FROM '"options":(\{"visibleRowsOnly":[^{}]*\})')::jsonb)
    EXCEPT SELECT * FROM jsonb_each('{
      "visibleRowsOnly": false, "countOnly": false, "keyless": false, "fetchSize": 10000, "maxRuntimeSeconds": 3600,
      "maxEmittedDifferences": 10000, "maxGridRows": 50000, "strategy": "AUTO", "parallelism": null, "maxRowsPerSecond": null,
      "comparisonProfile": "LENIENT", "stringMode": "EXACT", "timestampMode": "NORMALIZE_TO_UTC", "temporalPrecision": null,
      "tolerateTimezoneShift": false, "floatRelativeTolerance": null, "floatAbsoluteTolerance": null,
      "nullEqualsEmptyString": null, "skipLobColumns": true, "skipByteArrayColumns": true, "nullKeyMode": "REJECT",
      "validateKeyUniqueness": false, "applyEntityFilter": true, "applyFieldFunctions": true, "unpredictableColumns": "SKIP",
      "reverifyDifferences": true, "settleSeconds": 0, "reconcileInserts": true, "reconcileDeletes": true, "reconcileUpdates": true
    }')) given
) || '},' || substring(frozen FROM 2)
WHERE "entityId" IS NOT NULL;

ALTER TABLE "Reconciliation" ADD COLUMN "pipelineId" TEXT;
UPDATE "Reconciliation" r SET "pipelineId" = coalesce(
  (SELECT "pipelineId" FROM "Run" WHERE id = r."runId"),
  (SELECT "pipelineId" FROM "Entity" WHERE id = r."entityId"))
WHERE "undoesId" IS NULL;
CREATE INDEX "Reconciliation_pipelineId_startedAt_idx" ON "Reconciliation"("pipelineId", "startedAt");
