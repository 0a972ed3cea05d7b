{# To `beliefs`: each version as it was known from one batch up to another. The last line is left open. #}
{% from "feed/versions.sql" import wanted %}
{% include "feed/past.sql" %}
-- Between two batches that bring a key late events, its versions only grow. Each such era is worked out by itself.
eras AS (
  SELECT e.*, LEAD(e.{{ helper }}from) OVER (PARTITION BY {{ key }} ORDER BY e.{{ helper }}from) AS {{ helper }}to
  FROM (
    SELECT DISTINCT {{ key }}, CASE WHEN e.{{ helper }}batch > MIN(e.{{ helper }}batch) OVER (
      PARTITION BY {{ key }} ORDER BY e.{{ helper }}at DESC, {{ sequence_backwards }}, e.{{ helper }}batch DESC ROWS UNBOUNDED PRECEDING
    ) THEN e.{{ helper }}batch ELSE 0 END AS {{ helper }}from
    FROM {{ timed }} AS e
  ) AS e
),
timed AS (
  SELECT e.*, h.{{ helper }}from, h.{{ helper }}to FROM {{ timed }} AS e JOIN eras AS h ON {{ same_key }} AND (h.{{ helper }}to IS NULL OR e.{{ helper }}batch < h.{{ helper }}to)
),
{{ wanted(helper, key ~ ", e." ~ helper ~ "from", sequence, carried ~ ", e." ~ helper ~ "from, e." ~ helper ~ "to", high_date) }}
eras_versions AS (
  SELECT * FROM wanted
  UNION ALL
  SELECT {{ frozen | indent(4) }}, 0, NULL, h.Inserted_Batch_Execution_Id, h.Updated_Batch_Execution_Id,
    h.Row_Effective_Date, h.Row_End_Date, h.Row_Is_Latest, h.Row_Is_Deleted
  FROM stored AS h WHERE h.{{ helper }}is_frozen = 1 AND h.Row_Effective_Date < h.{{ helper }}base_start
),
-- Until the batch that ended it, a version was believed to hold for ever. From that batch on, its end is known.
beliefs AS (
  SELECT h.*, CASE s.is_ended WHEN 1 THEN h.Row_End_Date ELSE {{ high_date }} END AS {{ helper }}valid_to,
    CASE WHEN s.is_ended = 1 AND h.Updated_Batch_Execution_Id > h.{{ helper }}from THEN h.Updated_Batch_Execution_Id
      WHEN h.Inserted_Batch_Execution_Id > h.{{ helper }}from THEN h.Inserted_Batch_Execution_Id ELSE h.{{ helper }}from END AS {{ helper }}known_from,
    CASE WHEN s.is_ended = 0 AND h.Updated_Batch_Execution_Id > 0 THEN h.Updated_Batch_Execution_Id ELSE h.{{ helper }}to END AS {{ helper }}known_to
  FROM eras_versions AS h JOIN (VALUES (0), (1)) AS s (is_ended) ON s.is_ended = 0 OR h.Updated_Batch_Execution_Id > 0
)
{{- "" -}}
