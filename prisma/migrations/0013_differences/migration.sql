-- A difference gets a state in place of the lists of fixed ids, and a number by which groups and later runs know it.

-- A batch may hold the only copy of a difference that undo would bring back.
CREATE TABLE copied AS
SELECT DISTINCT ON (d.id) d.* FROM "WriteBatch" b, json_populate_recordset(NULL::"Difference", b.differences::json) d
WHERE b.differences IS NOT NULL AND NOT EXISTS (SELECT FROM "Difference" WHERE id = d.id) AND d."runId" IN (SELECT id FROM "Run")
ORDER BY d.id, b.id;

CREATE TABLE numbered AS
SELECT d.*, (row_number() OVER (PARTITION BY "runId" ORDER BY section, position) - 1)::int AS number,
  CASE WHEN fixed.id IS NULL THEN 'OPEN' ELSE 'FIXED' END AS state
FROM (SELECT * FROM "Difference" UNION ALL SELECT * FROM copied) d
  LEFT JOIN (SELECT unnest(ids) AS id FROM "FixedSet" UNION SELECT id FROM copied) fixed USING (id);

UPDATE "WriteBatch" b SET differences = (
  SELECT json_agg(json_build_object(
    'id', id, 'type', type, 'columns', columns, 'size', length(body), 'line', concat(locator, E'\t', body), 'skipReason', "skipReason"))
  FROM json_populate_recordset(NULL::"Difference", b.differences::json)
) WHERE differences IS NOT NULL;

DROP TABLE "Difference", "FixedSet", copied;

CREATE TABLE "Difference" (
  "id" TEXT COLLATE "C" PRIMARY KEY,
  "runId" TEXT NOT NULL REFERENCES "Run" ON DELETE CASCADE ON UPDATE CASCADE,
  "slice" INTEGER,
  "section" INTEGER NOT NULL,
  "number" INTEGER NOT NULL,
  "size" INTEGER NOT NULL,
  "page" INTEGER,
  "state" TEXT NOT NULL DEFAULT 'OPEN',
  "type" TEXT NOT NULL,
  "columns" TEXT[],
  "line" TEXT,
  "skipReason" TEXT
);
INSERT INTO "Difference" (id, "runId", slice, section, number, size, state, type, columns, line, "skipReason")
SELECT id, "runId", slice, section, number, length(body), state, type, columns, concat(locator, E'\t', body), "skipReason" FROM numbered;
CREATE INDEX "Difference_runId_section_number_idx" ON "Difference" ("runId", "section", "number");

CREATE TABLE "DifferencePage" (
  "runId" TEXT NOT NULL REFERENCES "Run" ON DELETE CASCADE ON UPDATE CASCADE,
  "first" INTEGER NOT NULL,
  "slice" INTEGER,
  "lines" BYTEA NOT NULL,
  PRIMARY KEY ("runId", "first")
);
ALTER TABLE "DifferencePage" ALTER "lines" SET STORAGE EXTERNAL;

CREATE FUNCTION bitmap_of(numbers int[]) RETURNS bytea LANGUAGE sql AS $$
  SELECT coalesce(decode(string_agg(lpad(to_hex(coalesce(bits, 0)), 2, '0'), '' ORDER BY place), 'hex'), '')
  FROM generate_series(0, (SELECT max(n) / 8 FROM unnest(numbers) n)) place
    LEFT JOIN (SELECT n / 8 AS place, bit_or(1 << n % 8) AS bits FROM unnest(numbers) n GROUP BY 1) given USING (place)
$$;

ALTER TABLE "DifferenceGroup" RENAME "members" TO "ids";
ALTER TABLE "DifferenceGroup" ADD "members" BYTEA NOT NULL DEFAULT '';
UPDATE "DifferenceGroup" g SET members = listed.members FROM (
  SELECT m."runId", m.index, bitmap_of(array_agg(d.number)) AS members
  FROM (SELECT "runId", index, unnest(ids) AS id FROM "DifferenceGroup") m JOIN numbered d USING (id) GROUP BY 1, 2
) listed WHERE listed."runId" = g."runId" AND listed.index = g.index;
ALTER TABLE "DifferenceGroup" DROP "ids", ALTER "members" DROP DEFAULT;

INSERT INTO "DifferenceGroup" ("runId", index, kind, body, columns, found, members)
SELECT "runId", -row_number() OVER (PARTITION BY "runId"), 'recurrence', json_build_object('recurrence', recurrence), '{}', count(*),
  bitmap_of(array_agg(number))
FROM numbered WHERE recurrence IS NOT NULL AND "runId" IN (SELECT id FROM "Run" WHERE status LIKE 'COMPLETED%')
GROUP BY "runId", recurrence;
DROP FUNCTION bitmap_of;

-- Those whose difference a reconcile found gone, and so removed, come after the ones that have a number.
ALTER TABLE "RunMemory" RENAME TO "RunHistory";
ALTER TABLE "RunHistory" RENAME "identities" TO "listed";
ALTER TABLE "RunHistory" ADD "identities" BYTEA;
ALTER TABLE "RunHistory" ALTER "identities" SET STORAGE EXTERNAL;
UPDATE "RunHistory" h SET identities = joined.identities FROM (
  SELECT "runId", string_agg(decode(translate(left(identity, 8), '-_', '+/'), 'base64'), '' ORDER BY number NULLS LAST) AS identities
  FROM (SELECT "runId", number, identity FROM numbered WHERE identity IS NOT NULL) kept
    FULL JOIN (SELECT DISTINCT "runId", unnest(string_to_array(listed, ' ')) AS identity FROM "RunHistory") found USING ("runId", identity)
  GROUP BY "runId"
) joined WHERE joined."runId" = h."runId" AND h.listed IS NOT NULL;
ALTER TABLE "RunHistory" DROP "listed";
ALTER INDEX "RunMemory_entityId_startedAt_idx" RENAME TO "RunHistory_entityId_startedAt_idx";

ALTER TABLE "Slice" ADD "seen" DOUBLE PRECISION NOT NULL DEFAULT 0, ADD "unkept" TEXT;
UPDATE "Slice" s SET seen = own.count FROM (SELECT "runId", slice, count(*) FROM numbered GROUP BY 1, 2) own
WHERE own."runId" = s."runId" AND own.slice = s.index;

ALTER TABLE "Run" ADD "seen" DOUBLE PRECISION NOT NULL DEFAULT 0, ADD "stopAfter" DOUBLE PRECISION,
  ADD "unkept" TEXT NOT NULL DEFAULT '[]', ADD "emptied" BOOLEAN NOT NULL DEFAULT false;
UPDATE "Run" r SET recorded = own.count, seen = own.count FROM (SELECT "runId", count(*) FROM numbered GROUP BY 1) own
WHERE own."runId" = r.id;
UPDATE "Run" SET "stopAfter" = substring(frozen FROM '"maxEmittedDifferences":(\d+)')::float8
WHERE work IS NOT NULL AND status NOT LIKE 'COMPLETED%';
DROP TABLE numbered;

-- A store that is in use keeps every run's differences, as it always has.
ALTER TABLE "Retention" ADD "differenceRuns" INTEGER;
UPDATE "Retention" SET "differenceRuns" = 20 WHERE NOT EXISTS (SELECT FROM "User");
