{# From `events`, the source's rows with their dates in UTC, to `versions`. Both dialects share it. #}
{% set by_key = "PARTITION BY " ~ matched_key %}
{% set in_order = by_key ~ " ORDER BY " ~ helper ~ "start, " ~ helper ~ "marks_delete DESC" %}
{% set start, next_start, marks_delete = helper ~ "start", helper ~ "next_start", helper ~ "marks_delete" %}
{% set end = helper ~ ("closed" if includes_end else "end") if ended else next_start %}
{% set last = helper ~ "last" %}
{% set just_after = later(last, 1) %}
-- Each row, with what comes before and after it in its key.
ordered AS (
  SELECT
{% if respelt %}
    -- All versions of a key get one spelling of it.
    {{ respelt | indent(4) }},
    {{ start }}, {{ (helper ~ "end, ") if ended }}{{ (last ~ ", ") if includes_end }}{{ marks_delete }}, {{ helper }}misfit,
{% else %}
    *,
{% endif %}
    LEAD({{ start }}) OVER ({{ in_order }}) AS {{ next_start }},
    LEAD({{ marks_delete }}) OVER ({{ in_order }}) AS {{ helper }}next_marks_delete,
    MIN(CASE WHEN {{ marks_delete }} = 0 THEN {{ start }} END) OVER ({{ by_key }}) AS {{ helper }}first_start,
    MAX(CASE WHEN {{ marks_delete }} = 0 THEN {{ start }} END) OVER ({{ by_key }}) AS {{ helper }}last_start
  FROM {{ events }}
{% if has_periods %}
  -- A row of zero length was never in effect.
  WHERE {{ start }} IS NULL OR {{ helper }}end IS NULL OR {{ start }} <> {{ helper }}end
{%- if includes_end %} AND ({{ start }} <= {{ last }} OR {{ start }} > {{ just_after }}){% endif +%}
{% elif ended %}
  -- dbt-spark leaves the key out of a row that marks a delete. The version that it ended says as much.
  WHERE {{ marks_delete }} = 0 OR {% for key in keys %}{{ " AND " if not loop.first }}{{ key.source }} IS NOT NULL{% endfor +%}
{% endif %}
),

{% if includes_end %}
-- A row that starts within a second of another's last moment follows it. One that starts on its last day overlaps it.
closed AS (
  SELECT
    *,
    CASE
      WHEN {{ next_start }} > {{ last }} AND {{ next_start }} <= {{ just_after }} THEN {{ next_start }}
      WHEN {{ next_start }} = {{ last }} AND {{ helper }}end <= {{ just_after }} THEN {{ next_start }}
      ELSE {{ helper }}end
    END AS {{ end }}
  FROM ordered
),

{% endif %}
{% set rows = "closed" if includes_end else "ordered" %}
-- A version was deleted if it has ended and no other starts there.
versions AS (
  SELECT
    *,
{% if starts_at_low_date %}
    CASE WHEN {{ start }} = {{ helper }}first_start THEN {{ low_date }} ELSE {{ start }} END AS {{ helper }}from,
{% else %}
    {{ start }} AS {{ helper }}from,
{% endif %}
    {{ end }} AS {{ helper }}to,
    CASE WHEN {{ start }} = {{ helper }}last_start THEN 1 ELSE 0 END AS {{ helper }}is_latest,
    CASE WHEN {{ end }} IS NULL OR {{ helper }}next_marks_delete = 0{{ " AND " ~ next_start ~ " = " ~ end if ended }} THEN 0 ELSE 1 END AS {{ helper }}is_deleted,
    CASE
      WHEN {{ helper }}misfit IS NOT NULL THEN {{ helper }}misfit
      WHEN {{ start }} > {{ batch_date }}{{ " OR " ~ end ~ " > " ~ batch_date if ended }} THEN 'a row is dated after the current batch: check --time-zone, or begin a new batch'
{% if not ended %}
      WHEN {{ next_start }} = {{ start }} THEN 'two rows of a key have the same time'
{% endif %}
      WHEN {{ marks_delete }} = 1 AND ({{ helper }}first_start IS NULL OR {{ start }} <= {{ helper }}first_start) THEN 'a key is deleted before its first version'
{% if not has_periods %}
      WHEN {{ marks_delete }} = 1 THEN NULL
{% endif %}
{% if ended %}
      WHEN {{ end }} <= {{ start }} THEN 'a version does not end after its start'
      WHEN {{ end }} IS NULL AND {{ next_start }} IS NOT NULL THEN 'a version is still current, but is not the last of its key'
      WHEN {{ next_start }} < {{ end }} THEN 'two versions overlap'
{% endif %}
{% if is_hand_written %}
{% if flag or condition %}
      WHEN {{ marks_delete }} = 1 AND {{ end }} IS NOT NULL AND ({{ next_start }} IS NULL OR {{ next_start }} > {{ end }})
        THEN 'a row that marks a delete ends, but its key does not return there: if such rows are the deleted versions themselves, leave out {{ "--deleted-flag" if flag else "--deleted-when" }}'
{% endif %}
      -- Such a gap would make every change a delete and a return.
      WHEN {{ next_start }} > {{ end }} AND {{ next_start }} <= {{ later(end, "CASE WHEN " ~ helper ~ "any_meet = 1 THEN 1 ELSE 86400 END") }}
        THEN 'a version ends just before the next one starts: {{ "" if includes_end else "give --inclusive-end, or " }}close such gaps in a view'
{% endif %}
{% if starts_at_low_date %}
      WHEN {{ end }} <= {{ low_date }} THEN 'a version does not end after the low date'
{% endif %}
    END AS {{ helper }}problem
  FROM {{ rows }}
{% if is_hand_written %}
  CROSS JOIN (SELECT MAX(CASE WHEN {{ next_start }} <= {{ end }} THEN 1 ELSE 0 END) AS {{ helper }}any_meet FROM {{ rows }}) AS meetings
{% endif %}
{% if batch_join %}
  {{ batch_join }}
{% endif %}
)
{{- "" -}}
