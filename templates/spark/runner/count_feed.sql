-- What the _changes view of a feed shows for the batch, which can change a key many times.
SELECT
  count_if(opened AND was_deleted IS NULL),
  count_if(opened AND was_deleted = 0),
  count_if(deleted),
  count_if(opened AND was_deleted = 1)
FROM (
  SELECT
    Inserted_Batch_Execution_Id = ${batch_id} AS opened,
    Updated_Batch_Execution_Id = ${batch_id} AND Row_Is_Deleted = 1 AS deleted,
    lag(Row_Is_Deleted) OVER (PARTITION BY ${key} ORDER BY Row_Effective_Date) AS was_deleted
  FROM ${history} AS h
  WHERE (${key}) IN (
    SELECT ${key} FROM ${history} AS h
    WHERE Inserted_Batch_Execution_Id = ${batch_id} OR Updated_Batch_Execution_Id = ${batch_id}
  )
)
