{% from "macros.sql" import last_batch %}
{% set is_narrowed = hooks.narrows_history and not is_preview and (scope or not finds_deletes) %}
{% set is_delivered %}
({{ key | matched("h") }}) IN (SELECT {{ key | landed | matched("d") }} FROM {{ steps.typed }} AS d)
{%- endset %}
{% set in_scope = equal(scope.columns | of("s"), scope.columns | matched("h")) if scope else none %}
{% set versions %}
SELECT
  h.*,
  {{ "s._in_scope," if scope }}
  {{ count }}(*) OVER (PARTITION BY {{ key | of("h") }}) AS _latest_rows,
{% if key_has_variants %}
  ROW_NUMBER() OVER (
    PARTITION BY {{ key | matched("h") }} ORDER BY h.Row_Is_Deleted, {{ last_batch() }} DESC, {{ key | of("h") }}
  ) AS _rank,
{% endif %}
{% if is_narrowed and scope %}
-- In this order, the scope's size is known in time to spare history a shuffle by its values.
FROM scope AS s
RIGHT JOIN (
  SELECT h.*, {{ is_delivered }} AS _is_delivered,
  FROM {{ history }} AS h {{ hooks.gate }}
  WHERE h.Row_Is_Latest = 1
) AS h ON {{ in_scope }}
WHERE s._in_scope = 1 OR h._is_delivered
{% else %}
FROM {{ history }} AS h {{ hooks.gate }}
{{ "LEFT JOIN scope AS s ON " ~ in_scope if scope }}
WHERE h.Row_Is_Latest = 1 {{ "AND " ~ is_delivered if is_narrowed }}
{% endif %}
{% endset %}
-- The latest version of each key{{ " that is delivered" if is_narrowed }}{{ " or in scope" if is_narrowed and scope }}, live or deleted.
latest AS (
{% if key_has_variants %}
  -- Where stored keys are equal for their type, the live one counts, or else the newest.
  SELECT * FROM ({{ versions }}) AS h WHERE h._rank = 1
{% else %}
  {{ versions }}
{% endif %}
),
