-- Set the bad rows aside, in place of those from an earlier run of the batch. This statement holds every guard too.
MERGE INTO {{ rejects }} AS r USING (WITH
{% filter indent(2, true) %}
{% include "spark/judged.sql" +%}
SELECT batch_id, concat({{ row_key_text }}) AS row_key, reason, landed FROM judged
WHERE IF(verdict IS NULL, change = 'reject', raise_error(concat({{ refused }}, verdict)))
UNION ALL
SELECT batch_id, NULL, NULL, NULL FROM batch
{% endfilter +%}
) AS c ON c.reason IS NULL AND r.Batch_Execution_Id = c.batch_id AND r.Landing_Table = {{ landing_text }}
WHEN MATCHED THEN DELETE
WHEN NOT MATCHED AND c.reason IS NOT NULL THEN INSERT (
  {{ inserted | indent(2) }}
) VALUES (
  c.batch_id, {{ landing_text }}, c.row_key, c.reason,
  {{ landed_values | indent(2) }}
);
