{% macro bucket(key) %}pmod(hash({{ key }}), 4194304){% endmacro %}
-- Make history agree with the events, for every key that has events from after history's last batch, or that are being undone.
MERGE INTO {{ history }} AS h USING (WITH
  -- Hashes stand for the keys, so that the list is small enough to broadcast. A key that only shares one does not change.
  pending AS (
    SELECT DISTINCT {{ bucket(key) }} AS bucket FROM {{ events }} AS e
    CROSS JOIN (SELECT coalesce(max(greatest(Inserted_Batch_Execution_Id, Updated_Batch_Execution_Id)), 0) AS last_written FROM {{ history }}) AS p
    WHERE e.Inserted_Batch_Execution_Id > p.last_written OR e.Row_Is_Undone = 1
  ),
  own_events AS (SELECT /*+ BROADCAST(p) */ e.* FROM {{ events }} AS e LEFT SEMI JOIN pending AS p ON p.bucket = {{ bucket(key) }}),
  own_history AS (SELECT /*+ BROADCAST(p) */ e.* FROM {{ history }} AS e LEFT SEMI JOIN pending AS p ON p.bucket = {{ bucket(key) }}),
  {{ steps | indent(2) }}
  SELECT * FROM steps WHERE {{ helper }}step IS NOT NULL
) AS c ON {{ same_version }}
WHEN MATCHED AND c.{{ helper }}step = 'remove' THEN DELETE
{{ writes }};
