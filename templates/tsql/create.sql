{% from "tsql/parts.sql" import create_schema %}
{{ create_schema(tables[0].place) }}
{% for table in tables %}

IF OBJECT_ID({{ table.place.table_text }}, 'U') IS NULL
  CREATE TABLE {{ table.place.table }} (
    {{ table.definitions | indent(4) }}{{ "," if table.index }}
{% if table.index %}
    -- Every join of a load is on the key.
    {{ table.index }}
{% elif table.is_joined and not fabric %}
    -- The key is too wide for an index.
{% endif %}
  );
{% endfor %}
