{# The steps from the landing table to the delivery: typed, checked, filtered and counted by key. #}
{% set row = names.row %}
{% set counts_apart = keeps_one or event_copies or rejects %}
-- Each value in its declared type, or NULL if it does not fit.
{{ names.typed }} AS (
{% if flag %}
  SELECT {{ row }}.*, CASE WHEN {{ flag | indent(4) }} THEN 1 ELSE 0 END AS {{ helper }}is_delete
  FROM (
    SELECT
      {{ values | indent(6) }}
    FROM {{ landing }} AS l
  ) AS {{ row }}
{% else %}
  SELECT
    {{ values | indent(4) }}
  FROM {{ landing }} AS l
{% endif %}
),
{% for step in filter_steps %}
{{ step }}
{% endfor %}
{% if condition %}
-- The rows that the source filter keeps or cannot judge, each with the first thing that is wrong with it.
{% else %}
-- Each row, with the first thing that is wrong with it.
{% endif %}
{{ names.checked if counts_apart else names.delivery }} AS (
  SELECT {{ row }}.*, {{ "count(*) OVER (PARTITION BY " ~ row_key ~ ") AS " ~ helper ~ "copies, " if not counts_apart and not is_first }}CASE
    {{ row_guards | indent(4) }}
  END AS {{ helper }}problem
{%- if unreadable_key %}, CASE
    {{ unreadable_key | indent(4) }}
  END AS {{ helper }}key_problem
{%- endif +%}
  FROM {{ names.typed }} AS {{ row }}
{% if kept %}
  {{ kept | indent(2) }}
  WHERE {{ condition }}
{% elif condition %}
  WHERE (
    {{ condition | indent(4) }}
  )
{% endif %}
{% if unreadable %}
    OR {{ unreadable | indent(4) }}
{% endif %}
),
{% if gate %}
-- One row if there is anything to set aside or to replace. With none, Spark skips the scans that are joined to it.
{{ names.needed }} AS (
  SELECT 1 AS {{ helper }}is_needed FROM {{ names.checked }} AS d
  GROUP BY {{ delivered_key }}{{ ", " ~ delivered_sequence if event_copies }} HAVING {{ "count(*) > 1 OR " if not keeps_one }}count(d.{{ helper }}problem) > 0
  UNION ALL
  SELECT 1 FROM {{ rejects }} AS r
{% if batch_id %}
  WHERE r.Batch_Execution_Id = {{ batch_id }}
{% else %}
  JOIN (SELECT max(Batch_Execution_Id) AS id FROM {{ batches }}) AS b ON r.Batch_Execution_Id = b.id
{% endif %}
  LIMIT 1
),
{% endif %}
{% if keeps_one %}
-- One row per key, chosen by its values so that row order plays no part. A bad row wins{{ "" if keeps_bad_rows else ", and is refused" }}.
{{ names.delivery }} AS (
  SELECT *
  FROM (
    SELECT d.*, row_number() OVER (
      PARTITION BY {{ delivered_key }}
      ORDER BY {{ keeps_one | indent(8) }}
    ) AS {{ helper }}copies
    FROM {{ names.checked }} AS d{{ gate }}
  )
  WHERE {{ helper }}copies = 1{{ " OR " ~ helper ~ "problem IS NOT NULL" if keeps_bad_rows }}
),
{% elif counts_apart %}
{% if event_copies %}
-- Rows of one key and sequence are one event if they are equal, and otherwise count as copies.
{% endif %}
{{ names.delivery }} AS (
  SELECT d.*, {{ (event_copies or "count(*) OVER (PARTITION BY " ~ delivered_key ~ ")") | indent(4) }} AS {{ helper }}copies FROM {{ names.checked }} AS d{{ gate }}
),
{% endif %}
