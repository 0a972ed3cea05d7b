{% from "tsql/parts.sql" import options, variables, guarded, begin, commit, refuse %}
DECLARE @undone_batch bigint = NULL; -- <- batch to undo: its id, or NULL for the current batch

{{ options() }}

DECLARE {{ variables() }}, @last_batch bigint, @rows_undone bigint;

{% set last_batch %}
SELECT @last_batch = MAX(CASE WHEN Updated_Batch_Execution_Id > 0 THEN Updated_Batch_Execution_Id ELSE Inserted_Batch_Execution_Id END)
FROM {{ history }};
{%- endset %}
{% set undone %}
SELECT
  {{ key }},
  Row_Effective_Date,
  CASE
    WHEN Inserted_Batch_Execution_Id = @undone_batch THEN 'remove'
    WHEN Updated_Batch_Execution_Id = @undone_batch THEN 'reopen'
    WHEN LEAD(Inserted_Batch_Execution_Id) OVER (PARTITION BY {{ key }} ORDER BY Row_Effective_Date) = @undone_batch THEN 'make latest'
  END AS {{ helper }}step
FROM {{ history }} AS v
{%- endset %}
{% call guarded() %}
{{ begin(history) }}

IF @undone_batch IS NULL
  SET @undone_batch = {{ batch_id or "(SELECT MAX(Batch_Execution_Id) FROM " ~ batches ~ ")" }};

{{ last_batch }}

SET @refusal = CASE
  {{ guards | indent(2) }}
END;

{{ refuse() }}

SELECT @rows_undone = COUNT_BIG(*)
FROM (
  {{ undone | indent(2) }}
) AS c
WHERE c.{{ helper }}step IS NOT NULL;

MERGE INTO {{ history }} AS h
USING (
  {{ undone | indent(2) }}
) AS c
ON c.{{ helper }}step IS NOT NULL
{% for key in keys %}
  AND h.{{ key.name }} = c.{{ key.name }}
{% endfor %}
  AND h.Row_Effective_Date = c.Row_Effective_Date
WHEN MATCHED AND c.{{ helper }}step = 'remove' THEN
  DELETE
WHEN MATCHED THEN
  UPDATE SET
    Updated_Batch_Execution_Id = CASE WHEN c.{{ helper }}step = 'reopen' THEN 0 ELSE h.Updated_Batch_Execution_Id END,
    Row_End_Date = CASE WHEN c.{{ helper }}step = 'reopen' THEN {{ high_date }} ELSE h.Row_End_Date END,
    Row_Is_Latest = 1,
    Row_Is_Deleted = CASE WHEN c.{{ helper }}step = 'reopen' THEN 0 ELSE h.Row_Is_Deleted END;
{% if rejects %}

DELETE FROM {{ rejects }} WHERE Batch_Execution_Id = @undone_batch;
{% endif %}

{{ last_batch }}
{{ commit() }}
{% endcall +%}

SELECT @undone_batch AS Batch_Execution_Id, @rows_undone AS Rows_Undone, @last_batch AS Last_Batch_With_Changes;
