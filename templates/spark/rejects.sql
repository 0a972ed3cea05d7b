WITH
{% include "spark/delivery.sql" %}
findings AS (
  SELECT concat({{ row_key_text }}) AS Row_Key, inline(array(
{% for name, value, reason in findings %}
    struct({{ name }} AS Column_Name, {{ value }} AS Value, {{ reason | indent(4) }} AS Reason){{ "," if not loop.last }}
{% endfor %}
  ))
  FROM {{ names.delivery }} AS {{ names.row }}
  WHERE {{ helper }}problem IS NOT NULL OR {{ helper }}copies > 1
)
SELECT * FROM findings WHERE Reason IS NOT NULL ORDER BY Row_Key, Column_Name, Value;
