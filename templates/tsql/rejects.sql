{% from "tsql/parts.sql" import guarded %}
{% from "tsql/delivery.sql" import stage, delivery_steps, is_kept %}
{% if database %}
USE {{ database }};
{% endif %}
SET NOCOUNT ON;
DECLARE @refusal {{ varchar }}(2048);

{% call guarded([staging], false) %}
{{ stage([]) }}

{{ delivery_steps() }}
-- The copy has only the first thing that is wrong with a row, so the landing table is read again.
findings AS (
  SELECT CONCAT({{ row_key_text }}) AS Row_Key, p.Column_Name, p.Value, p.Reason
  FROM {{ landing }} AS l
  {{ applies | indent(2) }}
  CROSS APPLY (SELECT {{ typed_row | indent(4) }}
{%- if unreadable %}, CASE
    WHEN {{ unreadable | indent(6) }} THEN 1
  END AS {{ helper }}is_unreadable
{%- endif %}) AS {{ names.row }}
  CROSS APPLY (VALUES
{% for name, value, reason in findings %}
    ({{ name }}, {{ value }}{{ own_collation }}, {{ reason | indent(4) }}{{ own_collation }}){{ "," if not loop.last }}
{% endfor %}
  ) AS p (Column_Name, Value, Reason)
  WHERE p.Reason IS NOT NULL{{ (" AND (" ~ is_kept() ~ ")") | indent(2) if kept }}
{% if repeated %}
  UNION ALL
  SELECT CONCAT({{ row_key_text }}), NULL, NULL, {{ repeated.say }} FROM {{ names.delivery }} AS {{ names.row }} WHERE {{ repeated.when }}
{% endif %}
)
SELECT * FROM findings ORDER BY Row_Key, Column_Name, Value;
{% endcall +%}
