-- Refuse a table or column that is missing, or has the wrong type.
SELECT TOP (1) @refusal = {{ is_missing }}
FROM (VALUES {{ tables }}) AS t (name, id) WHERE t.id IS NULL;
IF @refusal IS NULL SELECT TOP (1) @refusal = g.refusal
FROM (VALUES
  {{ declared | indent(2) }}
) AS c (name, wanted{{ ", source, type, refused" if landed }})
{% if landed %}
LEFT JOIN {{ landed }} AND l.COLUMN_NAME = c.source
{% endif %}
LEFT JOIN {{ stored }} AND h.COLUMN_NAME = c.name
CROSS APPLY (SELECT {% include "tsql/stored_type.sql" %} AS stored
{%- if landed %}, CASE
{%- if refuses_text %} WHEN l.DATA_TYPE LIKE '%char' OR l.DATA_TYPE LIKE '%text' THEN 'text'
 {% endif %}
{%- if refuses_numbers %} WHEN l.DATA_TYPE LIKE '%int' OR l.DATA_TYPE LIKE '%money' OR l.DATA_TYPE IN ('decimal', 'numeric') THEN 'number'
 {% endif %} WHEN l.DATA_TYPE LIKE '%date%' THEN 'date' ELSE l.DATA_TYPE END AS kind
{%- endif +%}
) AS t
CROSS APPLY (SELECT CASE
  {{ guards | indent(2) }}
END AS refusal) AS g WHERE g.refusal IS NOT NULL;
