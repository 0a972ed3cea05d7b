SELECT h.first_written, h.last_written, e.last_event_batch, e.undone_batch,
  COALESCE(e.last_of_another_definition, e.first_event_batch - 1, h.last_written) AS frozen_through
FROM (
  SELECT MIN(Inserted_Batch_Execution_Id) AS first_written,
    MAX(CASE WHEN Updated_Batch_Execution_Id > 0 THEN Updated_Batch_Execution_Id ELSE Inserted_Batch_Execution_Id END) AS last_written
  FROM {{ history }}
) AS h CROSS JOIN (
  SELECT MIN(Inserted_Batch_Execution_Id) AS first_event_batch, MAX(Inserted_Batch_Execution_Id) AS last_event_batch,
    MAX(CASE WHEN Row_Is_Undone = 1 THEN Inserted_Batch_Execution_Id END) AS undone_batch,
    MAX(CASE WHEN Row_Definition_Id <> {{ definition_id }} THEN Inserted_Batch_Execution_Id END) AS last_of_another_definition
  FROM {{ events }}
) AS e
