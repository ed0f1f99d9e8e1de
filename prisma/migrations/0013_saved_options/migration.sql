ALTER TABLE "Pipeline" ADD COLUMN "options" TEXT NOT NULL DEFAULT '{}';
ALTER TABLE "Entity" ADD COLUMN "options" TEXT NOT NULL DEFAULT '{}';

ALTER TABLE "Run" ADD COLUMN "refused" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "Event" ADD COLUMN "repeats" TEXT;
CREATE INDEX "Event_repeats_idx" ON "Event"("repeats");

CREATE TABLE "Alert" (
    "topic" TEXT NOT NULL,
    "part" TEXT NOT NULL,
    "gist" TEXT NOT NULL,
    "differs" BOOLEAN NOT NULL,
    "eventId" TEXT NOT NULL,

    CONSTRAINT "Alert_pkey" PRIMARY KEY ("topic","part")
);
CREATE INDEX "Alert_eventId_idx" ON "Alert"("eventId");
ALTER TABLE "Alert" ADD CONSTRAINT "Alert_eventId_fkey" FOREIGN KEY ("eventId") REFERENCES "Event"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- An entity that differs now recovers with its next clean run.
INSERT INTO "Alert" SELECT source, '', '', true, id FROM (
    SELECT DISTINCT ON (source) source, type, id FROM "Event"
    WHERE source LIKE '/pipelines/%' AND type IN ('gluesync.validation.completed', 'gluesync.validation.differences-found')
    ORDER BY source, position DESC) last
WHERE type = 'gluesync.validation.differences-found';
