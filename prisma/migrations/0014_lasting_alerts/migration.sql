-- An alert outlives its events, so that an entity which is validated seldom still recovers.
ALTER TABLE "Alert" DROP CONSTRAINT "Alert_eventId_fkey";
DROP INDEX "Alert_eventId_idx";
UPDATE "Alert" a SET "eventId" = e.repeats FROM "Event" e WHERE e.id = a."eventId" AND e.repeats IS NOT NULL;
