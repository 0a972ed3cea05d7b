INSERT INTO {{ log }} (
  Batch_Execution_Id, Table_Name, Start_Date, End_Date, Status,
  Rows_Inserted, Rows_Updated, Rows_Deleted, Rows_Reinstated, Message, Rows_Rejected
)
VALUES
