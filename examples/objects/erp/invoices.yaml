# A period scope: the ERP exports only the months that are still open.
# An invoice counts as deleted only if its month is in the delivery.
Table:
  Connection: erp-production
  SourceTable: invoices.csv
  DataPlatformObjectname: invoices
  HistorySettings:
    BronzeDeleteFilterQuery: SELECT Period FROM dbo.erp_invoices
  Columns:
    - SourceColumn: InvoiceNumber
      SourceDataType: varchar(12)
      IsPrimaryKey: true
    - SourceColumn: Period
      SourceDataType: int
      IsNullable: false
    - SourceColumn: CustomerId
      SourceDataType: int
    - SourceColumn: Amount
      SourceDataType: decimal(12,2)
  Tests:
    - Name: a closed month is kept
      Steps:
        - Deliver: ../../deliveries/2025-03-03/erp_invoices.csv
        - Deliver: [{ InvoiceNumber: F-1003, Period: 202503, CustomerId: 1, Amount: 94.50 }]
          Changes: { insert: 0, update: 1, delete: 1 }
          Live:
            - { InvoiceNumber: F-1001 }
            - { InvoiceNumber: F-1002 }
            - { InvoiceNumber: F-1003, Amount: 94.5 }
        - Deliver: [{ InvoiceNumber: F-1005 }]
          Refused: Period is NULL
