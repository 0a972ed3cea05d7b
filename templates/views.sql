{% macro declared(view) %}
{% for name, shown in view.columns %}
  h.{{ name }}{{ " AS " ~ shown if shown != name }},
{% endfor %}
{% endmacro %}
-- The live rows.
{{ create }} {{ current.name }} AS
SELECT
{% for column in columns + history_columns %}
  h.{{ column.name }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ history }} AS h
WHERE h.Row_Is_Latest = 1 AND h.Row_Is_Deleted = 0{{ end }}

-- Each insert, update, delete and reinstate, with the batch that made it.
{{ create }} {{ changes.name }} AS
SELECT
{{ declared(changes) -}}
{{ "  " }}h.Inserted_Batch_Execution_Id AS Batch_Execution_Id,
  CASE LAG(h.Row_Is_Deleted) OVER (PARTITION BY {% for key in keys %}h.{{ key.name }}{{ ", " if not loop.last }}{% endfor %} ORDER BY h.Row_Effective_Date)
    WHEN 0 THEN 'update'
    WHEN 1 THEN 'reinstate'
    ELSE 'insert'
  END AS Change
FROM {{ history }} AS h
UNION ALL
SELECT
{{ declared(changes) -}}
{{ "  " }}h.Updated_Batch_Execution_Id,
  'delete'
FROM {{ history }} AS h
WHERE h.Row_Is_Deleted = 1{{ end }}

-- What was believed at time X about time Y:
--   WHERE Known_From <= X AND X < Known_To AND Valid_From <= Y AND Y < Valid_To
{{ create }} {{ timeline.name }} AS
WITH batches AS (
  SELECT Batch_Execution_Id AS id, MAX(Batch_Execution_Date) AS started
  FROM {{ batches }}
  GROUP BY Batch_Execution_Id
){{ "," if beliefs }}
{% if beliefs %}
{{ beliefs }}
SELECT
{{ declared(timeline) -}}
{{ "  " }}h.Row_Effective_Date AS Valid_From,
  h.{{ helper }}valid_to AS Valid_To,
  opened.started AS Known_From,
  CASE WHEN h.{{ helper }}known_to IS NULL THEN {{ high_date }} ELSE ended.started END AS Known_To
FROM beliefs AS h
LEFT JOIN batches AS opened ON opened.id = h.{{ helper }}known_from
LEFT JOIN batches AS ended ON ended.id = h.{{ helper }}known_to
WHERE h.{{ helper }}known_to IS NULL OR h.{{ helper }}known_to > h.{{ helper }}known_from{{ end }}
{% else %}
-- Until the batch that ended it, a version was believed to hold for ever.
SELECT
{{ declared(timeline) -}}
{{ "  " }}h.Row_Effective_Date AS Valid_From,
  {{ high_date }} AS Valid_To,
  opened.started AS Known_From,
  CASE WHEN h.Updated_Batch_Execution_Id = 0 THEN {{ high_date }} ELSE ended.started END AS Known_To
FROM {{ history }} AS h
LEFT JOIN batches AS opened ON opened.id = h.Inserted_Batch_Execution_Id
LEFT JOIN batches AS ended ON ended.id = h.Updated_Batch_Execution_Id
WHERE h.Updated_Batch_Execution_Id <> h.Inserted_Batch_Execution_Id
UNION ALL
-- From that batch on, its end is known.
SELECT
{{ declared(timeline) -}}
{{ "  " }}h.Row_Effective_Date,
  h.Row_End_Date,
  ended.started,
  {{ high_date }}
FROM {{ history }} AS h
LEFT JOIN batches AS ended ON ended.id = h.Updated_Batch_Execution_Id
WHERE h.Updated_Batch_Execution_Id <> 0{{ end }}
{% endif %}
