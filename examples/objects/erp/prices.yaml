# A feed from SQL Server's change data capture. A change that arrives late is put in its place.
Table:
  Connection: erp-production
  DataPlatformObjectname: prices
  FilterDialect: tsql
  HistorySettings:
    SequenceColumns: [__$start_lsn, __$command_id, __$operation]
    # Operation 3 is the row as it was before an update.
    SourceFilterQuery: __$operation <> 3
    DeletedWhen: __$operation = 1
    EffectiveDateColumn: Committed
  Columns:
    - SourceColumn: Sku
      SourceDataType: varchar(16)
      IsPrimaryKey: true
    - SourceColumn: Price
      SourceDataType: decimal(8,2)
    - SourceColumn: __$start_lsn
      SourceDataType: binary(10)
      IsStored: false
    - SourceColumn: __$command_id
      SourceDataType: int
      IsStored: false
    - SourceColumn: __$operation
      SourceDataType: int
      IsStored: false
    - SourceColumn: Committed
      SourceDataType: datetime2(3)
      IsStored: false
