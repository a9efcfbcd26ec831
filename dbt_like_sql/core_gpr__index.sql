/*
description: >-
  The daily Geopolitical Risk index, merged by date across files. A value that a later vintage changes gets a
  further row, available from that vintage's publication.
key: [day, revision]
columns:
  day: {type: DATE, description: The day the articles appeared.}
  revision: {type: BIGINT, description: 0 for the first value known.}
  gpr: {type: DOUBLE, description: The index.}
  observed_at: {type: TIMESTAMPTZ, description: When it happened.}
  available_at: {type: TIMESTAMPTZ, description: When anyone could first have known this value.}
  ingested_at: {type: TIMESTAMPTZ, description: When SAGE stored it.}
tests:
  no_look_ahead: {description: No value is known before its day., fails_when: available_at < observed_at}
*/
WITH changes AS (
    SELECT day, gpr, observed_at, available_at, published_at, ingested_at, vintage_id
    FROM raw_gpr__index
    WHERE gpr IS NOT NULL
    QUALIFY gpr IS DISTINCT FROM lag(gpr) OVER (PARTITION BY day ORDER BY published_at, vintage_id)
)
SELECT
    day,
    row_number() OVER (PARTITION BY day ORDER BY published_at, vintage_id) - 1 AS revision,
    gpr,
    observed_at,
    CASE WHEN revision = 0 THEN available_at ELSE greatest(available_at, published_at) END AS available_at,
    ingested_at
FROM changes
