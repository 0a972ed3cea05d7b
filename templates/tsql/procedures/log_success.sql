-- The log's row commits with the load, or not at all.
SET @ended = SYSUTCDATETIME();
{% if reject %}
SELECT @rejected = COUNT_BIG(*) FROM {{ changes }} WHERE {{ helper }}change = '{{ reject }}';
{% endif %}

INSERT INTO {{ log }} (
  Batch_Execution_Id, Table_Name, Start_Date, End_Date, Status, Message,
  Rows_Inserted, Rows_Updated, Rows_Deleted, Rows_Reinstated, Rows_Rejected
)
SELECT
  @BatchId, @table, @Started, @ended, 'succeeded', @message,
{% for change in kinds %}
  COUNT_BIG(CASE WHEN {{ helper }}change = '{{ change }}' THEN 1 END),
{% endfor %}
  {{ "@rejected" if reject else "0" }}
FROM {{ changes }};
