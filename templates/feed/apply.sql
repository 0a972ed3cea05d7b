{# To `steps`: what makes history agree with the events, of the pending keys or else of all. The last line is left open. #}
{% from "feed/versions.sql" import wanted %}
{% include "feed/past.sql" %}
{{ wanted(helper, key, sequence, carried ~ (", e.Row_Definition_Id" if differs else ""), high_date) }}
steps AS (
  SELECT {{ either | indent(4) }},
    COALESCE(e.Inserted_Batch_Execution_Id, h.Inserted_Batch_Execution_Id) AS Inserted_Batch_Execution_Id, e.Updated_Batch_Execution_Id,
    COALESCE(e.Row_Effective_Date, h.Row_Effective_Date) AS Row_Effective_Date, e.Row_End_Date, e.Row_Is_Latest, e.Row_Is_Deleted, CASE
      WHEN e.Row_Effective_Date IS NULL THEN 'remove'
      WHEN h.Row_Effective_Date IS NULL THEN 'add'
      WHEN e.Updated_Batch_Execution_Id <> h.Updated_Batch_Execution_Id OR e.Row_Is_Latest <> h.Row_Is_Latest
        OR e.Row_Is_Deleted <> h.Row_Is_Deleted OR e.Updated_Batch_Execution_Id > 0 AND e.Row_End_Date <> h.Row_End_Date THEN 'change'
{% if differs %}
      WHEN {{ differs | indent(8) }} THEN 'change'
{% endif %}
    END AS {{ helper }}step
  FROM wanted AS e FULL JOIN (SELECT h.* FROM stored AS h WHERE h.{{ helper }}is_frozen = 0 OR h.Row_Effective_Date = h.{{ helper }}base_start) AS h
    ON {{ same_key }} AND h.Row_Effective_Date = e.Row_Effective_Date AND h.Inserted_Batch_Execution_Id = e.Inserted_Batch_Execution_Id
)
{{- "" -}}
