{% from "tsql/parts.sql" import options, variables, guarded, begin, commit, refuse, drop, temporary_table %}
{% from "tsql/feed.sql" import apply %}
DECLARE @undone_batch bigint = NULL; -- <- batch to undo: its id, or NULL for the current batch

{{ options() }}

DECLARE {{ variables() }}, @last_written bigint, @last_event_batch bigint, @rows_undone bigint;

{% set last_batches %}
SELECT @last_written = p.last_written, @last_event_batch = p.last_event_batch
FROM (
  {{ progress | indent(2) }}
) AS p;
{%- endset %}
{% call guarded([versions]) %}
{{ drop([versions]) }}
{{ temporary_table(versions, version_columns) }}

{{ begin(history) }}

IF @undone_batch IS NULL
  SET @undone_batch = {{ batch_id or "(SELECT MAX(Batch_Execution_Id) FROM " ~ batches ~ ")" }};

{{ last_batches }}
SET @refusal = CASE
  {{ guards | indent(2) }}
END;
{{ refuse() }}

SELECT @rows_undone = COUNT_BIG(*) FROM {{ events }} WHERE Inserted_Batch_Execution_Id = @undone_batch;
UPDATE {{ events }} SET Row_Is_Undone = 1 WHERE Inserted_Batch_Execution_Id = @undone_batch;

{{ apply("SELECT 1 FROM " ~ events ~ " AS c WHERE c.Row_Is_Undone = 1 AND " ~ is_own_event) }}

DELETE FROM {{ events }} WHERE Row_Is_Undone = 1;
{% if rejects %}
DELETE FROM {{ rejects }} WHERE Batch_Execution_Id = @undone_batch;
{% endif %}

{{ last_batches }}
{{ commit() }}
{% endcall +%}

SELECT @undone_batch AS Batch_Execution_Id, @rows_undone AS Rows_Undone, COALESCE(@last_event_batch, @last_written) AS Last_Batch_With_Changes;
