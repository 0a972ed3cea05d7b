{% from "tsql/parts.sql" import guarded, refuse %}
{% from "tsql/delivery.sql" import stage %}
{% from "tsql/changes.sql" import judge_whole, compare %}
{% if database %}
USE {{ database }};
{% endif %}
SET NOCOUNT ON;
DECLARE @refusal {{ varchar }}(2048){{ declared }};

{% call guarded([staging, changes], false) %}
{{ stage(temporary) }}
{% if table_guards %}

{{ judge_whole() }}
{% endif %}

{{ compare() }}

SELECT TOP (1) @refusal = CONCAT(c.{{ helper }}refusal, {{ shown_key }}, ')')
FROM {{ changes }} AS c WHERE c.{{ helper }}refusal IS NOT NULL;
{% if change_guards %}
{% for statement in measures %}
{{ statement }}
{% endfor %}
IF @refusal IS NULL SELECT TOP (1) @refusal = CONCAT(g.refusal, {{ shown_key }}, ')')
FROM {{ changes }} AS c CROSS APPLY (SELECT CASE
  {{ change_guards | indent(2) }}
END AS refusal) AS g WHERE g.refusal IS NOT NULL;
{% endif %}
{{ refuse() }}

SELECT kind.Change, COUNT_BIG(c.{{ helper }}change) AS Row_Count
FROM (VALUES {{ kinds }}) AS kind (place, Change)
LEFT JOIN {{ changes }} AS c ON c.{{ helper }}change = kind.Change
GROUP BY kind.place, kind.Change
ORDER BY kind.place;
{% endcall +%}
