{# The dates of a hand-written or temporal table's row, in UTC. The including script spells `since`, `until` and the macros. #}
CASE WHEN {{ since }} <= {{ low_date }} THEN {{ low_date }} ELSE {{ in_utc(since) }} END AS {{ helper }}start,
-- A date this late means that the row is current.
{% if includes_end %}
-- Any other is the row's last day if it is a midnight, and else lies in its last second.
CASE
  WHEN {{ until }} >= {{ far_date }} THEN NULL
  WHEN {{ is_midnight(until) }} THEN {{ in_utc(later(until, 86400)) }}
  ELSE {{ in_utc(later(whole_second(until), 1)) }}
END AS {{ helper }}end,
CASE WHEN {{ until }} < {{ far_date }} THEN {{ in_utc(until) }} END AS {{ helper }}last,
{%- else %}
CASE WHEN {{ until }} < {{ far_date }} THEN {{ in_utc(until) }} END AS {{ helper }}end,
{%- endif %}
