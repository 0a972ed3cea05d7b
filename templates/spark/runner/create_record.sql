CREATE TABLE IF NOT EXISTS {{ record }} (
  History_Table STRING NOT NULL,
  Revision INT NOT NULL,
  Table_Name STRING NOT NULL,
  Deployed_Date TIMESTAMP NOT NULL,
  Fingerprint STRING,
  Definition STRING
)
USING DELTA{{ "\n" ~ properties if properties }};
