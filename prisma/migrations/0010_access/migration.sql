ALTER TABLE "User"
  ALTER "passwordHash" DROP NOT NULL,
  ADD "oidcIssuer" TEXT,
  ADD "oidcSubject" TEXT;
CREATE UNIQUE INDEX "User_oidcIssuer_oidcSubject_key" ON "User" ("oidcIssuer", "oidcSubject");

CREATE TABLE "FailedAttempts" (
  "kind" TEXT NOT NULL,
  "account" TEXT NOT NULL,
  "address" TEXT NOT NULL,
  "count" INTEGER NOT NULL,
  "endsAt" TIMESTAMPTZ(3) NOT NULL,
  PRIMARY KEY ("account", "address", "kind")
);
CREATE INDEX "FailedAttempts_endsAt_idx" ON "FailedAttempts" ("endsAt");
