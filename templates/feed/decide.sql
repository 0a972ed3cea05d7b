{# From the delivery to `outcomes`: the new events, each with all that depends on the definition. #}
{% from "feed/versions.sql" import turns %}
{% set by_key = "PARTITION BY " ~ loose_key %}
{% set in_order %}{{ by_key }} ORDER BY e.{{ helper }}place, e.{{ helper }}batch, e.{{ helper }}role{% endset %}
{% set forwards %}{{ in_order }} ROWS UNBOUNDED PRECEDING{% endset %}
{% set backwards %}{{ by_key }} ORDER BY e.{{ helper }}place DESC, e.{{ helper }}batch DESC ROWS UNBOUNDED PRECEDING{% endset %}
{% macro last_state(condition) %}
FIRST_VALUE(e.{{ helper }}state) OVER ({{ by_key }} ORDER BY
  CASE WHEN e.{{ helper }}role = 'base' THEN 1 WHEN e.{{ helper }}at IS NOT NULL{{ condition }} THEN 0 ELSE 2 END, e.{{ helper }}place DESC, e.{{ helper }}batch DESC ROWS UNBOUNDED PRECEDING)
{%- endmacro %}
{% set is_good %}d.{{ helper }}problem IS NULL AND d.{{ helper }}copies = 1{% endset %}
{% set is_delete %}{% if has_flag %}d.{{ helper }}is_delete{% else %}0{% endif %}{% endset %}
-- The past is frozen when a table becomes a feed or is redefined. A key goes on from its last version of that time.
base AS (
  SELECT h.*, ROW_NUMBER() OVER (
      PARTITION BY {{ loose_stored_key }} ORDER BY {{ "CASE WHEN h.Updated_Batch_Execution_Id BETWEEN 1 AND " ~ p ~ "frozen_through THEN 1 ELSE 0 END, " if spellings }}h.Row_Effective_Date DESC
    ) AS {{ helper }}rank,
    SUM(h.Row_Is_Latest) OVER (PARTITION BY {{ stored_key }}) AS {{ helper }}copies,
    CASE WHEN h.Updated_Batch_Execution_Id <= {{ p }}frozen_through THEN h.Row_Is_Deleted ELSE 0 END AS {{ helper }}is_delete
  FROM {{ history }} AS h{{ with_progress }}
  WHERE {{ p }}first_written <= {{ p }}frozen_through AND h.Inserted_Batch_Execution_Id <= {{ p }}frozen_through
{% if not is_extract %}
    AND EXISTS (SELECT 1 FROM {{ typed }} AS d WHERE {{ is_delivered }})
{% endif %}
),
-- The delivered rows, and all that is known of their keys.
known AS (
  SELECT {{ stored_events | indent(4) }},
    'stored' AS {{ helper }}origin, h.Inserted_Batch_Execution_Id AS {{ helper }}stored_by, h.Row_Is_Deleted AS {{ helper }}is_delete, h.Row_Is_Reconciled AS {{ helper }}is_marked,
    h.Row_Effective_Date AS {{ helper }}at, h.Row_State_Number AS {{ helper }}state, 0 AS {{ helper }}copies
  FROM {{ events }} AS h{{ gate }}
{% if not is_extract %}
  WHERE EXISTS (SELECT 1 FROM {{ typed }} AS d WHERE {{ is_delivered }})
{% endif %}
  UNION ALL
  SELECT {{ stored_versions | indent(4) }},
    'base', h.Inserted_Batch_Execution_Id, h.{{ helper }}is_delete, 1,
    CASE WHEN h.{{ helper }}is_delete = 1 THEN h.Row_End_Date ELSE h.Row_Effective_Date END, -h.{{ helper }}is_delete, h.{{ helper }}copies
  FROM base AS h WHERE h.{{ helper }}rank = 1
  UNION ALL
{% if is_extract %}
  SELECT {{ delivered | indent(4) }}, 'new', NULL, 0, 1, NULL, NULL, 0
  FROM {{ names.delivery }} AS d{{ with_progress }} WHERE {{ is_good }}{{ " AND " ~ is_delete ~ " = 0" if has_flag }}
  UNION ALL
  SELECT {{ missing | indent(4) }}, 'new', NULL, 1, 1, NULL, NULL, 0
  FROM (
    SELECT {{ stored_key }} FROM {{ history }} AS h WHERE h.Row_Is_Latest = 1 AND h.Row_Is_Deleted = 0
    UNION
    SELECT {{ stored_key }} FROM {{ events }} AS h
  ) AS h{{ with_progress }}
  WHERE NOT EXISTS (SELECT 1 FROM {{ names.delivery }} AS d WHERE {{ is_delivered }}{{ " AND NOT (" ~ is_good ~ " AND " ~ is_delete ~ " = 1)" if has_flag }})
{% else %}
  SELECT {{ delivered | indent(4) }}, 'new', NULL, {{ is_delete }}, 0, NULL, NULL, 0
  FROM {{ names.delivery }} AS d WHERE {{ is_good }}
{% endif %}
),
-- Within a key, equal sequences get one `place`, and equal compared values one `content`.
placed AS (
  SELECT e.*, CASE WHEN e.{{ helper }}origin = 'stored' AND e.{{ helper }}stored_by <= {{ p }}frozen_through THEN 'frozen' ELSE e.{{ helper }}origin END AS {{ helper }}role,
    COALESCE(e.{{ helper }}stored_by, {{ this_batch }}) AS {{ helper }}batch, {{ now }} AS {{ helper }}now, {{ p }}last_written AS {{ helper }}last_written,
{% if date %}
    {{ date }} AS {{ helper }}date,
{% endif %}
    DENSE_RANK() OVER ({{ by_key }} ORDER BY {{ sequence | indent(6) }}) AS {{ helper }}place,
    DENSE_RANK() OVER ({{ by_key }} ORDER BY {{ content | indent(6) }}) AS {{ helper }}content
  FROM known AS e{{ with_progress }}
),
ranked AS (
  SELECT e.*,
{% if not is_extract %}
    -- A delivered row that is not the first of its kind is a replay.
    ROW_NUMBER() OVER ({{ by_key }}, e.{{ helper }}place, e.{{ helper }}content, e.{{ helper }}is_marked{{ ", " ~ exact_date if exact_date }}
      ORDER BY CASE WHEN e.{{ helper }}role = 'new' THEN 1 ELSE 0 END{{ (", " ~ ignored) | indent(8) if ignored }}) AS {{ helper }}copy,
    MAX(CASE WHEN e.{{ helper }}role IN ('base', 'frozen') THEN e.{{ helper }}place ELSE 0 END) OVER ({{ by_key }}) AS {{ helper }}frozen_place,
{% endif %}
{% for value in spellings %}
    FIRST_VALUE({{ value }}) OVER ({{ by_key }} ORDER BY CASE WHEN e.{{ helper }}role = 'new' THEN 1 ELSE 0 END, {{ key }} ROWS UNBOUNDED PRECEDING) AS {{ helper }}key_{{ loop.index }},
{% endfor %}
    MAX(e.{{ helper }}place) OVER ({{ by_key }}) AS {{ helper }}last_place, MAX(e.{{ helper }}copies) OVER ({{ by_key }}) AS {{ helper }}latest_rows,
    {{ last_state(" AND e." ~ helper ~ "role = 'frozen' AND e." ~ helper ~ "batch <= e." ~ helper ~ "last_written") | indent(4) }} AS {{ helper }}base_state,
    {{ last_state("") | indent(4) }} AS {{ helper }}last_state
  FROM placed AS e
),
-- Equal states of a key share a number, so that history can follow from the numbers alone.
bounded AS (
  SELECT e.*, CASE WHEN e.{{ helper }}is_delete = 1 THEN -1 ELSE COALESCE(
      MAX(CASE e.{{ helper }}role WHEN 'stored' THEN e.{{ helper }}state WHEN 'base' THEN e.{{ helper }}base_state END) OVER ({{ by_key }}, e.{{ helper }}content),
      COALESCE(MAX(e.{{ helper }}state) OVER ({{ by_key }}), 0) + 1 + e.{{ helper }}content
    ) END AS {{ helper }}new_state,
{% if not is_extract %}
    -- A stored event never moves: a new one falls between the times of its stored neighbours.
    MIN(COALESCE(e.{{ helper }}at, e.{{ helper }}now)) OVER ({{ backwards }}) AS {{ helper }}bound,
{% endif %}
{% if date and has_flag %}
    LAG(e.{{ helper }}date) OVER ({{ in_order }}) AS {{ helper }}date_before,
{% endif %}
    MAX(e.{{ helper }}at) OVER ({{ forwards }}) AS {{ helper }}floor
  FROM ranked AS e{% if not is_extract %} WHERE e.{{ helper }}role <> 'new' OR e.{{ helper }}copy = 1{% endif +%}
),
{% if date %}
-- An event takes effect at its date if that fits there, or else as late as it can.
dated AS (
  SELECT e.*, CASE WHEN e.{{ helper }}role = 'new' AND e.{{ helper }}date <= e.{{ helper }}bound AND (e.{{ helper }}floor IS NULL OR e.{{ helper }}date > e.{{ helper }}floor)
{% if has_flag %}
    AND (e.{{ helper }}is_delete = 0 OR e.{{ helper }}date_before IS NULL OR e.{{ helper }}date > e.{{ helper }}date_before)
{% endif %}
    THEN e.{{ helper }}date END AS {{ helper }}usable
  FROM bounded AS e
),
soonest AS (
  SELECT e.*, COALESCE(e.{{ helper }}usable, MIN(COALESCE(e.{{ helper }}usable, e.{{ helper }}bound)) OVER ({{ backwards }})) AS {{ helper }}wanted FROM dated AS e
),
{% endif %}
{% if is_extract %}
-- The extract counts where it differs from the key's last state, unless the key has a later event.
decided AS (
  SELECT e.*, e.{{ helper }}now AS {{ helper }}new_at FROM bounded AS e WHERE e.{{ helper }}place = e.{{ helper }}last_place AND e.{{ helper }}new_state <> COALESCE(e.{{ helper }}last_state, -1)
),
{% else %}
{% set is_timed %}e.{{ helper }}role = 'new' AND e.{{ helper }}place > e.{{ helper }}frozen_place{% endset %}
-- An event that belongs in the frozen past is kept, but gets no time.
decided AS (
{% if date %}
  SELECT e.*, CASE WHEN {{ is_timed }} THEN
    MAX(CASE WHEN {{ is_timed }} THEN e.{{ helper }}wanted END) OVER ({{ forwards }})
  END AS {{ helper }}new_at
  FROM soonest AS e
{% else %}
  SELECT e.*, CASE WHEN {{ is_timed }} THEN e.{{ helper }}bound END AS {{ helper }}new_at FROM bounded AS e
{% endif %}
),
{% endif %}
{% if is_preview %}
timed AS (
  SELECT {{ spelt_keys | indent(4) }}, e.{{ helper }}place, e.{{ helper }}batch, e.{{ helper }}role, e.{{ helper }}latest_rows, COALESCE(e.{{ helper }}at, e.{{ helper }}new_at) AS {{ helper }}at,
    CASE e.{{ helper }}role WHEN 'new' THEN e.{{ helper }}new_state WHEN 'base' THEN e.{{ helper }}base_state ELSE e.{{ helper }}state END AS {{ helper }}state
  FROM decided AS e WHERE e.{{ helper }}role <> 'frozen' AND COALESCE(e.{{ helper }}at, e.{{ helper }}new_at) IS NOT NULL
),
{{ turns(helper, key, "e." ~ helper ~ "place", " OR e." ~ helper ~ "role = 'base'") }}
-- What the changes view would show for the batch.
outcomes AS (
  SELECT {{ key }}, e.{{ helper }}latest_rows, CASE
    WHEN e.{{ helper }}state = -1 AND 'new' IN (e.{{ helper }}role, LAG(e.{{ helper }}role) OVER (PARTITION BY {{ key }} ORDER BY e.{{ helper }}at)) THEN 'delete'
    WHEN e.{{ helper }}role <> 'new' THEN NULL
    WHEN e.{{ helper }}before >= 0 THEN 'update'
    WHEN ROW_NUMBER() OVER (PARTITION BY {{ key }} ORDER BY e.{{ helper }}at) > 1 THEN 'reinstate'
    ELSE 'insert'
  END AS {{ helper }}change
  FROM turns AS e
),
{% else %}
-- The new events. One that leaves a live key deleted counts as a delete.
outcomes AS (
  SELECT {{ spelt | indent(4) }}, e.{{ helper }}latest_rows, e.{{ helper }}floor, e.{{ helper }}is_delete, e.{{ helper }}new_at,
    CASE WHEN e.{{ helper }}new_at IS NOT NULL THEN e.{{ helper }}new_state END AS {{ helper }}new_state,
    CASE WHEN e.{{ helper }}is_delete = 1 AND e.{{ helper }}new_at IS NOT NULL AND e.{{ helper }}place = e.{{ helper }}last_place AND e.{{ helper }}last_state >= 0 THEN 'delete' ELSE 'event' END AS {{ helper }}change
  FROM decided AS e WHERE e.{{ helper }}role = 'new'
),
{% endif %}
