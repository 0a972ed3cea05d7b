{# The step `stored`, and a step named by `timed`: the events that have a time, after the frozen version that their key goes on from. #}
{% set is_frozen %}(k.{{ helper }}first_batch IS NULL OR h.Inserted_Batch_Execution_Id < k.{{ helper }}first_batch){% endset %}
-- What is older than a key's events is frozen. Its last version of that time, the base, can still be ended.
stored AS (
  SELECT h.*, k.{{ helper }}first_batch, CASE WHEN {{ is_frozen }} THEN 1 ELSE 0 END AS {{ helper }}is_frozen,
    MAX(CASE WHEN {{ is_frozen }} THEN h.Row_Effective_Date END) OVER (PARTITION BY {{ stored_key }}) AS {{ helper }}base_start
{% if pending %}
  FROM {{ pending }} AS h
  JOIN (
    SELECT {{ key }}, MIN(e.Inserted_Batch_Execution_Id) AS {{ helper }}first_batch FROM own_events AS e GROUP BY {{ key }}
  ) AS k ON {{ has_events }}
{% else %}
  FROM {{ history }} AS h CROSS JOIN (SELECT MIN(Inserted_Batch_Execution_Id) AS {{ helper }}first_batch FROM {{ events }}) AS k
{% endif %}
),
{{ timed }} AS (
  SELECT {{ values | indent(4) }},
    e.Inserted_Batch_Execution_Id AS {{ helper }}batch, e.Row_Effective_Date AS {{ helper }}at, e.Row_Low_Date AS {{ helper }}low, e.Row_State_Number AS {{ helper }}state{{ ", e.Row_Definition_Id" if differs }}
  FROM {{ "own_events" if pending else events }} AS e WHERE e.Row_Effective_Date IS NOT NULL AND e.Row_Is_Undone = 0
  UNION ALL
  SELECT {{ base_values | indent(4) }},
    CASE s.state WHEN 0 THEN h.Inserted_Batch_Execution_Id ELSE h.Updated_Batch_Execution_Id END,
    CASE s.state WHEN 0 THEN h.Row_Effective_Date ELSE h.Row_End_Date END, NULL, s.state{{ ", NULL" if differs }}
  FROM stored AS h CROSS JOIN (VALUES (0), (-1)) AS s (state)
  WHERE h.{{ helper }}is_frozen = 1 AND h.Row_Effective_Date = h.{{ helper }}base_start
    AND (s.state = 0 OR h.Row_Is_Deleted = 1 AND (h.{{ helper }}first_batch IS NULL OR h.Updated_Batch_Execution_Id < h.{{ helper }}first_batch))
),
