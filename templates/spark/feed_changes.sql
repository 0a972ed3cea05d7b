{# The steps from a feed's landing table to `compared`, which the last line leaves open for a comma. #}
{% include "spark/delivery.sql" %}
{% if batch_guards %}
{% include "spark/batch.sql" %}
{% endif %}
-- How far history and the events have come.
progress AS (
  SELECT * FROM (
    {{ progress | indent(4) }}
  ){{ " CROSS JOIN batch" if batch_guards }}
{% if as_of %}
  CROSS JOIN (SELECT count(*) AS as_of_rows, {{ as_of | indent(4) }} FROM {{ names.as_of }} AS l)
{% endif %}
),
{{ decision }}
compared AS (
  SELECT e.{{ helper }}change AS change, CASE
    {{ stored_guards | indent(4) }}
  END AS refusal,
    {{ facts | indent(4) }}
  FROM outcomes AS e
  UNION ALL
  SELECT 'reject', {% if bad_row_guards %}CASE
    {{ bad_row_guards | indent(4) }}
  END{% else %}NULL{% endif %},
    {{ facts_of_bad_row | indent(4) }}
  FROM {{ names.delivery }} AS d WHERE d.{{ helper }}problem IS NOT NULL OR d.{{ helper }}copies > 1
  UNION ALL {{ stored_types | indent(2) }}
  UNION ALL {{ event_types | indent(2) }}
)
{{- "" -}}
