-- Note the landing columns that are not declared.
DECLARE @undeclared {{ varchar }}(512) = '';
WHILE @undeclared IS NOT NULL
BEGIN
  SET @undeclared = (
    SELECT MIN(l.COLUMN_NAME) FROM {{ catalogue }}
    WHERE {{ is_landing }} AND l.COLUMN_NAME > @undeclared AND l.COLUMN_NAME NOT IN (
      {{ declared | indent(6) }}
    )
  );
  IF @undeclared IS NOT NULL SET @message = CONCAT(COALESCE(@message + ', ', {{ opening }}), @undeclared);
END;
