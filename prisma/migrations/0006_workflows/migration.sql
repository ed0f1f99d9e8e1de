CREATE TABLE "Workflow" (
  "id" TEXT PRIMARY KEY,
  "name" TEXT NOT NULL,
  "pipelineId" TEXT NOT NULL,
  "savedWorkflowId" TEXT,
  "yaml" TEXT NOT NULL,
  "warnings" TEXT NOT NULL,
  "affinity" TEXT,
  "frozen" TEXT NOT NULL,
  "status" TEXT NOT NULL,
  "paused" BOOLEAN NOT NULL DEFAULT false,
  "round" INTEGER NOT NULL DEFAULT 0,
  "startedBy" TEXT NOT NULL,
  "startedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "endedAt" TIMESTAMPTZ(3)
);
CREATE INDEX "Workflow_startedAt_idx" ON "Workflow" ("startedAt");

CREATE TABLE "WorkflowTable" (
  "id" TEXT PRIMARY KEY,
  "workflowId" TEXT NOT NULL REFERENCES "Workflow" ON DELETE CASCADE ON UPDATE CASCADE,
  "position" INTEGER NOT NULL,
  "name" TEXT NOT NULL,
  "definition" TEXT NOT NULL,
  "state" TEXT NOT NULL DEFAULT 'PENDING',
  "ticket" TEXT,
  "attempt" INTEGER NOT NULL DEFAULT 0,
  "surveyed" BOOLEAN NOT NULL DEFAULT false,
  "plan" TEXT,
  "fingerprint" TEXT,
  "schemaChecks" TEXT NOT NULL DEFAULT '[]',
  "schemaResult" TEXT,
  "metricsResult" TEXT,
  "rowsResult" TEXT,
  "overall" TEXT NOT NULL DEFAULT 'NOT_VALIDATED',
  "total" INTEGER NOT NULL DEFAULT 0,
  "validated" INTEGER NOT NULL DEFAULT 0,
  "failedRows" INTEGER NOT NULL DEFAULT 0,
  "notes" TEXT[] DEFAULT ARRAY[]::TEXT[],
  "errorCode" TEXT,
  "error" TEXT,
  "runId" TEXT,
  "startedAt" TIMESTAMPTZ(3),
  "endedAt" TIMESTAMPTZ(3)
);
CREATE UNIQUE INDEX "WorkflowTable_ticket_key" ON "WorkflowTable" ("ticket");
CREATE UNIQUE INDEX "WorkflowTable_workflowId_position_key" ON "WorkflowTable" ("workflowId", "position");

CREATE TABLE "WorkflowPartition" (
  "tableId" TEXT NOT NULL REFERENCES "WorkflowTable" ON DELETE CASCADE ON UPDATE CASCADE,
  "index" INTEGER NOT NULL,
  "range" TEXT NOT NULL,
  "state" TEXT NOT NULL,
  "ticket" TEXT,
  "attempt" INTEGER NOT NULL DEFAULT 0,
  "metricsResult" TEXT,
  "rowsResult" TEXT,
  "sourceRows" DOUBLE PRECISION,
  "targetRows" DOUBLE PRECISION,
  "metrics" TEXT NOT NULL DEFAULT '[]',
  "tally" TEXT,
  "capped" BOOLEAN NOT NULL DEFAULT false,
  "errorCode" TEXT,
  "error" TEXT,
  PRIMARY KEY ("tableId", "index")
);
CREATE UNIQUE INDEX "WorkflowPartition_ticket_key" ON "WorkflowPartition" ("ticket");

CREATE TABLE "WorkflowRow" (
  "tableId" TEXT NOT NULL REFERENCES "WorkflowTable" ON DELETE CASCADE ON UPDATE CASCADE,
  "identity" TEXT NOT NULL,
  "partition" INTEGER NOT NULL,
  "position" INTEGER NOT NULL,
  "result" TEXT NOT NULL,
  "key" TEXT NOT NULL,
  "cells" TEXT NOT NULL,
  PRIMARY KEY ("tableId", "identity")
);

CREATE TABLE "WorkflowBaseline" (
  "fingerprint" TEXT NOT NULL,
  "index" INTEGER NOT NULL,
  "range" TEXT NOT NULL,
  "probe" TEXT,
  "usedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  PRIMARY KEY ("fingerprint", "index")
);

CREATE TABLE "InferredKeys" (
  "id" TEXT PRIMARY KEY,
  "keys" TEXT NOT NULL
);

-- These views are public, and docs/workflow-levels.md describes them.

CREATE VIEW workflow_runs AS
SELECT id AS workflow_id, name, "pipelineId" AS pipeline_id, status, paused, "startedBy" AS started_by,
  "startedAt" AS started_at, "endedAt" AS ended_at
FROM "Workflow";

CREATE VIEW workflow_tables AS
SELECT "workflowId" AS workflow_id, position AS table_position, name AS table_name, state,
  "schemaResult" AS schema_result, "metricsResult" AS metrics_result, "rowsResult" AS rows_result, overall,
  total AS partitions, validated AS validated_partitions, "failedRows" AS failed_rows, notes, "runId" AS run_id
FROM "WorkflowTable";

CREATE VIEW workflow_partitions AS
SELECT t."workflowId" AS workflow_id, t.position AS table_position, t.name AS table_name, p.index AS partition, p.state,
  p."metricsResult" AS metrics_result, p."rowsResult" AS rows_result,
  p."sourceRows"::bigint AS source_rows, p."targetRows"::bigint AS target_rows
FROM "WorkflowTable" t JOIN "WorkflowPartition" p ON p."tableId" = t.id;

CREATE VIEW workflow_schema_results AS
SELECT t."workflowId" AS workflow_id, t.position AS table_position, t.name AS table_name, c."column" AS column_name,
  c.criterion, c.source AS source_value, c.target AS target_value, c.result, c.detail
FROM "WorkflowTable" t,
  json_to_recordset(t."schemaChecks"::json) AS c("column" text, criterion text, source text, target text, result text, detail text);

CREATE VIEW workflow_metric_results AS
SELECT t."workflowId" AS workflow_id, t.position AS table_position, t.name AS table_name, p.index AS partition, m.position,
  m."column" AS column_name, m.metric, m.source AS source_value, m.target AS target_value, m.result, m.detail
FROM "WorkflowTable" t JOIN "WorkflowPartition" p ON p."tableId" = t.id,
  ROWS FROM (json_to_recordset(p.metrics::json) AS ("column" text, metric text, source text, target text, result text, detail text))
  WITH ORDINALITY AS m("column", metric, source, target, result, detail, position);

CREATE VIEW workflow_row_results AS
SELECT t."workflowId" AS workflow_id, t.position AS table_position, t.name AS table_name, r.partition, r.result,
  (SELECT jsonb_object_agg(k."column", k.value) FROM json_to_recordset(r.key::json) AS k("column" text, value text)) AS row_key,
  c."column" AS column_name, c.source AS source_value, c.target AS target_value
FROM "WorkflowTable" t JOIN "WorkflowRow" r ON r."tableId" = t.id
  LEFT JOIN LATERAL json_to_recordset(r.cells::json) AS c("column" text, source text, target text) ON true;

CREATE VIEW workflow_errors AS
SELECT t."workflowId" AS workflow_id, t.position AS table_position, t.name AS table_name, p.index AS partition,
  COALESCE(p."errorCode", t."errorCode") AS error_code, COALESCE(p.error, t.error) AS message
FROM "WorkflowTable" t LEFT JOIN "WorkflowPartition" p ON p."tableId" = t.id AND p.error IS NOT NULL
WHERE t.error IS NOT NULL OR p.error IS NOT NULL;
