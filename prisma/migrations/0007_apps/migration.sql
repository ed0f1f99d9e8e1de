CREATE TABLE "App" (
  "id" TEXT PRIMARY KEY,
  "name" TEXT NOT NULL,
  "connectionId" TEXT NOT NULL,
  "definition" TEXT NOT NULL,
  "partIds" TEXT[],
  "draftOpen" BOOLEAN NOT NULL DEFAULT true,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX "App_partIds_idx" ON "App" USING GIN ("partIds");

CREATE TABLE "AppSnapshot" (
  "id" TEXT PRIMARY KEY,
  "appId" TEXT NOT NULL REFERENCES "App" ON DELETE CASCADE ON UPDATE CASCADE,
  "kind" TEXT NOT NULL,
  "number" INTEGER NOT NULL,
  "definition" TEXT NOT NULL,
  "summary" TEXT NOT NULL,
  "errorMessage" TEXT,
  "createdBy" TEXT NOT NULL,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "AppSnapshot_appId_kind_number_key" ON "AppSnapshot" ("appId", "kind", "number");

CREATE TABLE "AppSnapshotPart" (
  "snapshotId" TEXT NOT NULL REFERENCES "AppSnapshot" ON DELETE CASCADE ON UPDATE CASCADE,
  "name" TEXT NOT NULL,
  "body" BYTEA NOT NULL,
  PRIMARY KEY ("snapshotId", "name")
);

CREATE TABLE "SavedQuery" (
  "id" TEXT PRIMARY KEY,
  "connectionId" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "sql" TEXT NOT NULL,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX "SavedQuery_connectionId_idx" ON "SavedQuery" ("connectionId");
