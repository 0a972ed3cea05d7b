CREATE TABLE IF NOT EXISTS {{ log }} (
  Batch_Execution_Id BIGINT,
  Table_Name STRING NOT NULL,
  Start_Date TIMESTAMP NOT NULL,
  End_Date TIMESTAMP NOT NULL,
  Status STRING NOT NULL,
  Rows_Inserted BIGINT,
  Rows_Updated BIGINT,
  Rows_Deleted BIGINT,
  Rows_Reinstated BIGINT,
  Message STRING,
  Rows_Rejected BIGINT
)
USING DELTA{{ "\n" ~ properties if properties }};
