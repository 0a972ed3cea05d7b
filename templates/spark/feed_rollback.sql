CREATE OR REPLACE TEMPORARY VIEW {{ undo_view }} AS
SELECT CAST(
  NULL -- <- batch to undo: its id, or NULL for the current batch
AS BIGINT) AS chosen;

{% set undone %}
batch AS (
  -- A rollback that has stopped is finished first.
  SELECT *, coalesce(chosen, undone_batch, {{ "CAST(" ~ batch_id ~ " AS BIGINT)" if batch_id else "highest" }}) AS batch_id
  FROM {{ undo_view }}
{% if not batch_id %}
  CROSS JOIN (SELECT max(Batch_Execution_Id) AS highest FROM {{ batches }})
{% endif %}
  CROSS JOIN (
    {{ progress | indent(4) }}
  )
),
undone AS (
  SELECT CASE
    {{ guards | indent(4) }}
    ELSE batch_id
  END AS batch_id
  FROM batch
)
{%- endset %}
-- The report comes first, because the events that it counts are gone afterwards.
WITH
{{ undone }}
SELECT
  max(batch_id) AS Batch_Execution_Id,
  count_if(is_event AND batch = batch_id) AS Rows_Undone,
  max(batch) FILTER (WHERE batch < batch_id) AS Last_Batch_With_Changes
FROM undone
LEFT JOIN (
  SELECT true AS is_event, Inserted_Batch_Execution_Id AS batch FROM {{ events }}
  UNION ALL
  SELECT false, explode(array(Inserted_Batch_Execution_Id, nullif(Updated_Batch_Execution_Id, 0))) FROM {{ history }}
) ON true;

-- Mark the batch's events. While any is marked, loads refuse.
MERGE INTO {{ events }} AS e
USING (
  WITH
  {{ undone | indent(2) }}
  SELECT batch_id FROM undone
) AS c
ON e.Inserted_Batch_Execution_Id = c.batch_id
WHEN MATCHED AND e.Row_Is_Undone = 0 THEN
  UPDATE SET Row_Is_Undone = 1;

{{ apply }}
{% if rejects %}

MERGE INTO {{ rejects }} AS r
USING (
  WITH
  {{ undone | indent(2) }}
  SELECT batch_id FROM undone
) AS c
ON r.Batch_Execution_Id = c.batch_id
WHEN MATCHED THEN
  DELETE;
{% endif %}

DELETE FROM {{ events }} WHERE Row_Is_Undone = 1;
