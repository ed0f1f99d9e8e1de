CREATE TABLE "Worker" (
  "id" TEXT PRIMARY KEY,
  "host" TEXT NOT NULL,
  "version" TEXT NOT NULL,
  "affinity" TEXT,
  "startedAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
  "seenAt" TIMESTAMPTZ(3) NOT NULL
);

CREATE TABLE "Retention" (
  "id" INTEGER PRIMARY KEY,
  "runDays" INTEGER,
  "beforeImageDays" INTEGER,
  "eventDays" INTEGER,
  "prunedAt" TIMESTAMPTZ(3)
);
INSERT INTO "Retention" ("id", "eventDays") VALUES (1, 30);

ALTER TABLE "Reconciliation" ADD "imagesExpired" BOOLEAN NOT NULL DEFAULT false;
