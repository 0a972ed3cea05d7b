CREATE OR REPLACE TEMPORARY VIEW {{ undo_view }} AS
SELECT CAST(
  NULL -- <- batch to undo: its id, or NULL for the current batch
AS BIGINT) AS chosen;

{% set undone %}
batch AS (
{% if batch_id %}
  SELECT coalesce(chosen, CAST({{ batch_id }} AS BIGINT)) AS batch_id
  FROM {{ undo_view }}
{% else %}
  SELECT coalesce(chosen, highest) AS batch_id
  FROM {{ undo_view }}
  CROSS JOIN (SELECT max(Batch_Execution_Id) AS highest FROM {{ batches }})
{% endif %}
),

versions AS (
  SELECT
    struct({{ key }}) AS key_values,
    Row_Effective_Date AS effective,
    Inserted_Batch_Execution_Id AS inserted_by,
    Updated_Batch_Execution_Id AS ended_by,
    lead(Inserted_Batch_Execution_Id) OVER (PARTITION BY {{ key }} ORDER BY Row_Effective_Date) AS followed_by
  FROM {{ history }} AS h
  UNION ALL
  -- This row is always there, so that the checks run on an empty table too.
  SELECT NULL, NULL, NULL, NULL, NULL
),

undone AS (
  SELECT
    *,
    CASE
      {{ guards | indent(6) }}
      WHEN inserted_by = batch_id THEN 'remove'
      WHEN ended_by = batch_id THEN 'reopen'
      WHEN followed_by = batch_id THEN 'make latest'
    END AS step
  FROM versions
  CROSS JOIN batch
)
{% endset %}
-- The report comes first, because the rows that it counts are gone afterwards.
WITH
{{ undone }}
SELECT
  max(batch_id) AS Batch_Execution_Id,
  count(step) AS Rows_Undone,
  max(greatest(nullif(inserted_by, batch_id), nullif(nullif(ended_by, batch_id), 0))) AS Last_Batch_With_Changes
FROM undone;

MERGE INTO {{ history }} AS h
USING (
  WITH
  {{ undone | indent(2) }}

  SELECT key_values, effective, step
  FROM undone
  WHERE step IS NOT NULL
) AS c
ON h.Row_Effective_Date = c.effective
{% for key in keys %}
  AND h.{{ key.name }} = c.key_values.{{ key.name }}
{% endfor %}
WHEN MATCHED AND c.step = 'remove' THEN
  DELETE
WHEN MATCHED AND c.step = 'reopen' THEN
  UPDATE SET Updated_Batch_Execution_Id = 0, Row_End_Date = {{ high_date }}, Row_Is_Latest = 1, Row_Is_Deleted = 0
WHEN MATCHED THEN
  UPDATE SET Row_Is_Latest = 1;
{% if rejects %}

-- The rows that the batch set aside go too, once history has nothing more to undo.
MERGE INTO {{ rejects }} AS r
USING (
  WITH
  {{ undone | indent(2) }}

  SELECT max(batch_id) AS batch_id FROM undone HAVING count(step) = 0
) AS c
ON r.Batch_Execution_Id = c.batch_id
WHEN MATCHED THEN
  DELETE;
{% endif %}
