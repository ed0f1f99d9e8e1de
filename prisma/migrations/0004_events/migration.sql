CREATE TABLE "Event" (
  "id" TEXT PRIMARY KEY,
  "position" BIGSERIAL NOT NULL,
  "type" TEXT NOT NULL,
  "severity" TEXT NOT NULL,
  "source" TEXT NOT NULL,
  "subject" TEXT,
  "pipelineId" TEXT,
  "runId" TEXT,
  "title" TEXT NOT NULL,
  "message" TEXT NOT NULL,
  "link" TEXT NOT NULL,
  "data" TEXT NOT NULL,
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE UNIQUE INDEX "Event_position_key" ON "Event" ("position");
CREATE INDEX "Event_createdAt_idx" ON "Event" ("createdAt");

CREATE TABLE "Subscription" (
  "id" TEXT PRIMARY KEY,
  "channel" TEXT NOT NULL,
  "name" TEXT NOT NULL,
  "enabled" BOOLEAN NOT NULL DEFAULT true,
  "eventTypes" TEXT[],
  "pipelineIds" TEXT[],
  "url" TEXT,
  "format" TEXT,
  "sealedSecret" TEXT,
  "recipients" TEXT[] DEFAULT ARRAY[]::TEXT[],
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE TABLE "Delivery" (
  "id" TEXT PRIMARY KEY,
  "subscriptionId" TEXT NOT NULL REFERENCES "Subscription" ON DELETE CASCADE ON UPDATE CASCADE,
  "eventId" TEXT NOT NULL REFERENCES "Event" ON DELETE CASCADE ON UPDATE CASCADE,
  "status" TEXT NOT NULL DEFAULT 'PENDING',
  "manual" BOOLEAN NOT NULL DEFAULT false,
  "attempt" INTEGER NOT NULL DEFAULT 0,
  "attempts" TEXT NOT NULL DEFAULT '[]',
  "nextAttemptAt" TIMESTAMPTZ(3) DEFAULT CURRENT_TIMESTAMP,
  "leaseUntil" TIMESTAMPTZ(3),
  "createdAt" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE INDEX "Delivery_subscriptionId_createdAt_idx" ON "Delivery" ("subscriptionId", "createdAt");
CREATE INDEX "Delivery_subscriptionId_nextAttemptAt_idx" ON "Delivery" ("subscriptionId", "nextAttemptAt");
CREATE INDEX "Delivery_leaseUntil_idx" ON "Delivery" ("leaseUntil");
CREATE INDEX "Delivery_eventId_idx" ON "Delivery" ("eventId");

CREATE TABLE "BellSetting" (
  "userId" TEXT PRIMARY KEY,
  "eventTypes" TEXT[],
  "pipelineIds" TEXT[]
);

CREATE TABLE "Notification" (
  "userId" TEXT NOT NULL,
  "eventId" TEXT NOT NULL REFERENCES "Event" ON DELETE CASCADE ON UPDATE CASCADE,
  "read" BOOLEAN NOT NULL DEFAULT false,
  PRIMARY KEY ("userId", "eventId")
);
CREATE INDEX "Notification_eventId_idx" ON "Notification" ("eventId");
