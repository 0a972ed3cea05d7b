-- Store the new events. This statement holds every guard, so a refused load leaves both tables as they were.
MERGE INTO {{ events }} USING (WITH
{% filter indent(2, true) %}
{% include "spark/judged.sql" +%}
SELECT version, batch_id, is_delete, new_at, new_state FROM judged
WHERE IF(verdict IS NULL, change IN ('event', 'delete'), raise_error(concat({{ refused }}, verdict)))
{% endfilter +%}
) AS c ON false
WHEN NOT MATCHED THEN {{ insertion }};
