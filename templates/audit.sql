{% set by_key = "PARTITION BY " ~ key %}
WITH
batches AS (
  SELECT Batch_Execution_Id AS id, MAX(Batch_Execution_Date) AS started
  FROM {{ batches }}
  GROUP BY Batch_Execution_Id
),

{% if steps %}
{{ steps }},

{% endif %}
versions AS (
  SELECT
    CONCAT('', {{ shown_key }}) AS Row_Key,
    CASE WHEN {% for key in keys %}h.{{ key.name }} IS NULL{{ " OR " if not loop.last }}{% endfor %} THEN 1 ELSE 0 END AS key_has_null,
{% for column in history_columns %}
    {{ column.name }},
{% endfor %}
    SUM(Row_Is_Latest) OVER ({{ by_key }}) AS latest_rows,
    LEAD(Row_Effective_Date) OVER ({{ by_key }} ORDER BY Row_Effective_Date, Row_End_Date) AS next_start
  FROM {{ history }} AS h
)

{% set problems = [
  ("NULL in key", "v.key_has_null = 1"),
  ("two latest rows", "v.latest_rows > 1 AND v.next_start IS NULL"),
  ("no latest row", "v.latest_rows = 0 AND v.next_start IS NULL"),
  ("overlap", "v.next_start < v.Row_End_Date"),
  ("gap without a delete", "v.next_start > v.Row_End_Date AND v.Row_Is_Deleted = 0"),
  ("end before start", "v.Row_End_Date <= v.Row_Effective_Date"),
] %}
SELECT
  p.Problem,
  v.Row_Key,
  CONCAT('the version from batch ', v.Inserted_Batch_Execution_Id, ', which starts at ', {{ shown_start }}) AS Detail
FROM versions AS v
LEFT JOIN batches AS opened ON opened.id = v.Inserted_Batch_Execution_Id
LEFT JOIN batches AS ended ON ended.id = v.Updated_Batch_Execution_Id
CROSS JOIN (SELECT MAX(started) AS started FROM batches) AS newest
CROSS JOIN (
  VALUES
{% for name, condition in problems %}
    ('{{ name }}'),
{% endfor %}
    ('flags against dates'),
    ('unknown batch')
) AS p (Problem)
{% for name, condition in problems %}
{{ "WHERE" if loop.first else "  OR" }} p.Problem = '{{ name }}' AND {{ condition }}
{% endfor %}
  OR p.Problem = 'flags against dates' AND (
    v.Row_Is_Latest NOT IN (0, 1)
    OR v.Row_Is_Deleted NOT IN (0, 1)
    OR v.Row_Is_Latest = 1 AND v.latest_rows = 1 AND v.next_start IS NOT NULL
    OR v.Row_Effective_Date > opened.started
    -- A live row ends after every batch. It is not held to the high date, which can be reconfigured.
    OR v.Row_Is_Latest = 1 AND v.Row_Is_Deleted = 0 AND (v.Updated_Batch_Execution_Id <> 0 OR v.Row_End_Date <= newest.started)
    OR (v.Row_Is_Latest = 0 OR v.Row_Is_Deleted = 1) AND (v.Updated_Batch_Execution_Id < v.Inserted_Batch_Execution_Id OR v.Row_End_Date > ended.started)
  )
  OR p.Problem = 'unknown batch' AND (opened.id IS NULL OR v.Updated_Batch_Execution_Id <> 0 AND ended.id IS NULL)
{% if steps %}
UNION ALL
SELECT
  'differs from the events',
  CONCAT('', {{ shown_key }}),
  CONCAT('the version from batch ', h.Inserted_Batch_Execution_Id, ', which starts at ', {{ shown_step_start }},
    CASE h.{{ helper }}step WHEN 'add' THEN ', is missing' WHEN 'remove' THEN ', has no event' ELSE ', has another end or other values' END)
FROM steps AS h
WHERE h.{{ helper }}step IS NOT NULL
UNION ALL
SELECT DISTINCT 'unfinished rollback', '', CONCAT('run rollback.sql again for batch ', Inserted_Batch_Execution_Id)
FROM {{ events }}
WHERE Row_Is_Undone = 1
ORDER BY Row_Key, Problem, Detail;
{% else %}
ORDER BY v.Row_Key, v.Row_Effective_Date, p.Problem;
{% endif %}
