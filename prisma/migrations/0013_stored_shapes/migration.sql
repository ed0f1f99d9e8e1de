-- Adds the settings that are newer than a document. The documents are edited as text, since jsonb refuses an
-- escaped NUL, and no text inside JSON can hold the bare quotes that are matched.
UPDATE "Run" SET frozen = replace(frozen, '"options":{"countOnly":', '"options":{"visibleRowsOnly":false,"countOnly":')
WHERE frozen NOT LIKE '%"visibleRowsOnly":%';

UPDATE "Reconciliation" SET frozen = regexp_replace(
  replace(frozen, '"options":{"countOnly":', '"options":{"visibleRowsOnly":false,"countOnly":'),
  '"allowCascade":(true|false)', '\&,"allowReplicaTarget":false')
WHERE frozen NOT LIKE '%"allowReplicaTarget":%';

UPDATE "WorkflowTable" SET
  definition = replace(definition, '"validation":{', '"validation":{"visibleRowsOnly":false,"maxRuntimeSeconds":3600,'),
  plan = replace(plan, '"options":{"countOnly":', '"options":{"visibleRowsOnly":false,"countOnly":')
WHERE definition NOT LIKE '%"maxRuntimeSeconds":%';
