CREATE TABLE "UploadContent" (
  "id" TEXT PRIMARY KEY,
  "filename" TEXT NOT NULL,
  "ownerId" TEXT,
  "bytes" INTEGER NOT NULL DEFAULT 0,
  "chunkCount" INTEGER NOT NULL DEFAULT 0,
  "expiresAt" TIMESTAMPTZ(3)
);

CREATE TABLE "UploadChunk" (
  "contentId" TEXT NOT NULL REFERENCES "UploadContent" ON DELETE CASCADE ON UPDATE CASCADE,
  "index" INTEGER NOT NULL,
  "body" BYTEA NOT NULL,
  PRIMARY KEY ("contentId", "index")
);

CREATE TABLE "UploadEdit" (
  "contentId" TEXT NOT NULL REFERENCES "UploadContent" ON DELETE CASCADE ON UPDATE CASCADE,
  "revision" INTEGER NOT NULL,
  "stamp" TEXT NOT NULL,
  "rowId" BIGINT NOT NULL,
  "cells" TEXT,
  PRIMARY KEY ("contentId", "revision")
);

CREATE TABLE "Upload" (
  "id" TEXT PRIMARY KEY,
  "name" TEXT NOT NULL,
  "contentId" TEXT NOT NULL REFERENCES "UploadContent" ON DELETE RESTRICT ON UPDATE CASCADE,
  "filename" TEXT NOT NULL,
  "chunkCount" INTEGER NOT NULL,
  "layout" TEXT NOT NULL,
  "options" TEXT NOT NULL,
  "firstRowId" BIGINT NOT NULL,
  "nextRowId" BIGINT NOT NULL,
  "rowCount" INTEGER NOT NULL,
  "revision" INTEGER NOT NULL,
  "stamp" TEXT NOT NULL,
  "editCount" INTEGER NOT NULL,
  "importedBy" TEXT NOT NULL,
  "importedAt" TIMESTAMPTZ(3) NOT NULL,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "Upload_contentId_key" ON "Upload" ("contentId");

INSERT INTO "Connection" ("id", "name", "endpoint", "timeZone") VALUES (
  'uploads',
  'Uploads',
  '{"engine":"uploads","host":"","port":0,"database":"built-in","schema":"","user":"","tlsMode":"auto","tlsCa":""}',
  'UTC'
);
