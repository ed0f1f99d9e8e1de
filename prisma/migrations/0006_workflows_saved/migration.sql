CREATE TABLE "SavedWorkflow" (
  "id" TEXT PRIMARY KEY,
  "name" TEXT NOT NULL,
  "pipelineId" TEXT NOT NULL,
  "yaml" TEXT NOT NULL,
  "tableCount" INTEGER NOT NULL,
  "updatedBy" TEXT NOT NULL,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "updatedAt" TIMESTAMPTZ(3) NOT NULL
);
