-- One statement, so that history gets all of it or none.
MERGE INTO {{ history }} AS h USING (WITH
{% filter indent(2, true) %}
{% include "spark/judged.sql" +%}
-- {{ "A key can need two steps: end its latest version, and open a new one." if ending and opening else "One step for each key." }}
SELECT change, version, {{ "previous, " if ending }}batch_id, batch_date,
{%- if effective %} CASE
  {{ effective | indent(2) }}
  ELSE batch_date
END AS effective,
{%- endif %} explode(IF(
  verdict IS NOT NULL, raise_error(concat({{ refused }}, verdict)),
  CASE change {{ steps }} END
)) AS step FROM judged
{% endfilter +%}
{% if not ending %}
) AS c ON {{ written_key }}
{% else %}
{% if opening %}
{# Databricks judges conflicts by row, so a key that another load inserts meanwhile must be one that this could match. #}
) AS c ON h.Row_Is_Latest = 1 AND (c.step = 'end' OR c.change = 'insert') AND {{ written_key }}
{% else %}
) AS c ON h.Row_Is_Latest = 1 AND {{ written_key }}
{% endif %}
WHEN MATCHED THEN UPDATE SET
{% if kept_values %}
  -- These keep their values. Taking them from the changes spares Delta a shuffle of all of history's columns.
  {{ kept_values | indent(2) }},
{% endif %}
  Inserted_Batch_Execution_Id = CASE
    {{ match_guards | indent(4) }}
    ELSE h.Inserted_Batch_Execution_Id END,
  {{ ending | indent(2) }}{{ ";" if not opening }}
{% endif %}
{% if opening %}
WHEN NOT MATCHED THEN INSERT (
  {{ inserted | indent(2) }}
) VALUES (
  {{ opening | indent(2) }}
);
{% endif %}
