ALTER TABLE "AuditEvent"
  ADD "changes" TEXT NOT NULL DEFAULT '[]',
  ADD "edited" TEXT[] DEFAULT ARRAY[]::TEXT[],
  ADD "replaced" TEXT,
  ADD "repeats" INTEGER NOT NULL DEFAULT 0;
CREATE INDEX "AuditEvent_edited_idx" ON "AuditEvent" USING GIN ("edited");

CREATE TABLE "EndedSignIn" (
  "id" TEXT NOT NULL PRIMARY KEY,
  "endsAt" TIMESTAMPTZ(3) NOT NULL
);
