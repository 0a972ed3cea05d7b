# A watermark extract: the accounts modified in the last two days. A row that comes again does nothing.
Table:
  Connection: webshop
  SourceTable: accounts.json
  HistorySettings:
    SequenceColumns: ModifiedAt
    EffectiveDateColumn: ModifiedAt
  Columns:
    - SourceColumn: AccountId
      SourceDataType: int
      IsPrimaryKey: true
    - SourceColumn: Tier
      SourceDataType: varchar(10)
    - SourceColumn: ModifiedAt
      SourceDataType: datetime2(0)
