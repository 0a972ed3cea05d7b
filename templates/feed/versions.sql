{# From `timed`, the events that have a time, to `wanted`, the rows that history should have. It needs no definition. #}

{% macro turns(helper, key, sequence, also="") %}
{% set by_time %}PARTITION BY {{ key }} ORDER BY e.{{ helper }}at{% endset %}
instants AS (
  SELECT e.*, LEAD(e.{{ helper }}at) OVER ({{ by_time }}, {{ sequence }}, e.{{ helper }}batch) AS {{ helper }}next FROM timed AS e
),
-- Of the events at one instant, the last counts, and only if it changes the key's state. State -1 is "not live".
states AS (
  SELECT e.*, COALESCE(LAG(e.{{ helper }}state) OVER ({{ by_time }}), -1) AS {{ helper }}before FROM instants AS e WHERE e.{{ helper }}next IS NULL OR e.{{ helper }}next > e.{{ helper }}at
),
turns AS (SELECT e.* FROM states AS e WHERE e.{{ helper }}state <> e.{{ helper }}before{{ also }}),
{%- endmacro %}

{% macro wanted(helper, key, sequence, carried, high_date) %}
{% set by_time %}PARTITION BY {{ key }} ORDER BY e.{{ helper }}at{% endset %}
{{ turns(helper, key, sequence) }}
spans AS (
  SELECT e.*, LEAD(e.{{ helper }}at) OVER ({{ by_time }}) AS {{ helper }}until, LEAD(e.{{ helper }}batch) OVER ({{ by_time }}) AS {{ helper }}ended_by,
    LEAD(e.{{ helper }}state) OVER ({{ by_time }}) AS {{ helper }}after, MIN(e.{{ helper }}at) OVER (PARTITION BY {{ key }}) AS {{ helper }}first,
    MAX(CASE WHEN e.{{ helper }}state >= 0 THEN e.{{ helper }}at END) OVER (PARTITION BY {{ key }}) AS {{ helper }}last
  FROM turns AS e
),
-- Each state but -1 is a version, which the next one ends.
wanted AS (
  SELECT {{ carried | indent(4) }}, e.{{ helper }}batch AS Inserted_Batch_Execution_Id,
    CASE WHEN e.{{ helper }}ended_by IS NULL THEN 0 WHEN e.{{ helper }}ended_by > e.{{ helper }}batch THEN e.{{ helper }}ended_by ELSE e.{{ helper }}batch END AS Updated_Batch_Execution_Id,
    CASE WHEN e.{{ helper }}at = e.{{ helper }}first AND e.{{ helper }}low < COALESCE(e.{{ helper }}until, {{ high_date }}) THEN e.{{ helper }}low ELSE e.{{ helper }}at END AS Row_Effective_Date,
    COALESCE(e.{{ helper }}until, {{ high_date }}) AS Row_End_Date,
    CASE WHEN e.{{ helper }}at = e.{{ helper }}last THEN 1 ELSE 0 END AS Row_Is_Latest, CASE WHEN e.{{ helper }}after = -1 THEN 1 ELSE 0 END AS Row_Is_Deleted
  FROM spans AS e WHERE e.{{ helper }}state >= 0
),
{%- endmacro %}
