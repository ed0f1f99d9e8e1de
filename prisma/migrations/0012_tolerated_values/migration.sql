-- An earlier run gave the number only in its notices. The outcome is edited as text, since jsonb refuses an escaped NUL.
UPDATE "Run" SET outcome = replace(outcome, '"scope":{', '"scope":{"toleratedValues":' || (
  SELECT coalesce(sum(replace(counted[1], ',', '')::numeric), 0)
  FROM regexp_matches(outcome, '"detail":"([0-9,]+) values? differs? only by ', 'g') AS counted
) || ',')
WHERE outcome NOT LIKE '%"toleratedValues":%';

ALTER TABLE "WorkflowTable" ADD COLUMN "toleratedValues" DOUBLE PRECISION NOT NULL DEFAULT 0;

UPDATE "WorkflowTable" SET "toleratedValues" = (
  SELECT coalesce(sum(counted::numeric), 0)
  FROM "WorkflowPartition" p, jsonb_array_elements_text(p.tally::jsonb -> 'tolerated') AS counted
  WHERE p."tableId" = "WorkflowTable".id
);
