SELECT count(*), min(concat(Reason, ' (', Row_Key, ')'))
FROM {{ rejects }}
WHERE Batch_Execution_Id = ${batch_id} AND Landing_Table = {{ landing }}
