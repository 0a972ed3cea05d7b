-- From {{ defined_in }}.
{{ create }}GO

-- Loads the table in the given batch, or else in the one with the highest id, and logs how it went.
-- A procedure cannot catch its own compile errors, such as a filter's missing table, so it calls itself with @Started.
CREATE OR ALTER PROCEDURE {{ procedure.created }}
  @BatchId bigint = NULL,
  @Started datetime2(6) = NULL
AS
BEGIN
  SET NOCOUNT ON;
  DECLARE @table {{ varchar }}(512) = {{ name }}, @status varchar(16) = 'failed', @message {{ varchar }}(2048), @ended datetime2(6);

  IF @Started IS NULL
  BEGIN
    SET @Started = SYSUTCDATETIME();
    BEGIN TRY
      IF @BatchId IS NULL
        SELECT @BatchId = MAX(Batch_Execution_Id) FROM {{ batches }};

{% for read in after %}
      IF (SELECT TOP (1) Status FROM {{ log }} WHERE Table_Name = {{ read }} ORDER BY End_Date DESC) <> 'succeeded'
      BEGIN
        SET @status = 'skipped';
        SET @message = REPLACE(CONCAT('histc: ', @table, ' reads the history of ', {{ read }}, ', whose last load did not succeed'), '%', '%%');
        THROW 50000, @message, 1;
      END;

{% endfor %}
{% if deploy %}
      IF COALESCE((SELECT TOP (1) Fingerprint FROM {{ deploy.record }} WHERE History_Table = {{ deploy.recorded_as }} ORDER BY Revision DESC), '') <> '{{ deploy.fingerprint }}'
      BEGIN
        DECLARE @listed {{ varchar }}(514) = {{ deploy.listed }};
        EXEC {{ deploy.procedure }} @listed;
      END;

{% endif %}
      EXEC {{ procedure.called }} @BatchId, @Started;
    END TRY
    BEGIN CATCH
      SET @message = ERROR_MESSAGE();
      IF @@TRANCOUNT > 0 AND @status = 'failed' ROLLBACK TRANSACTION;
      EXEC {{ log_failure.called }} @BatchId, @table, @Started, @status, @message;
      THROW;
    END CATCH;
    RETURN;
  END;

{% if undeclared %}
  {{ undeclared | indent(2) }}

{% endif %}
  {{ body | indent(2) }}
END;
GO
