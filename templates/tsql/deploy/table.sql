{% from "tsql/deploy/parts.sql" import text, names, catalogue, widening, refuse, each %}
{% set columns = "WITH (place int, name " ~ text(512) ~ ", type varchar(40))" %}
SELECT @shown = t.shown, @database = t.[database], @schema = t.[schema], @history = t.quoted,
  @today = t.recorded, @key_check = t.key_check, @create = t.[create], @steps = '', @views = '', @refusal = NULL, @last = NULL, @revision = 0, @is_changed = 1
FROM OPENJSON(@table) WITH (
  shown {{ text(2048) }}, [database] {{ text(512) }}, [schema] {{ text(512) }}, quoted {{ text(2048) }},
  recorded nvarchar(max) AS JSON, key_check {{ text("max") }}, [create] {{ text("max") }}
) AS t;
SET @is_there = CASE WHEN OBJECT_ID(@history, 'U') IS NULL THEN 0 ELSE 1 END;

BEGIN TRY
  IF OBJECT_ID({{ record_text }}, 'U') IS NOT NULL
  BEGIN
    SELECT TOP (1) @revision = Revision, @is_changed = CASE WHEN Fingerprint = @fingerprint AND @is_there = 1 THEN 0 ELSE 1 END
    FROM {{ record }} WHERE History_Table = @recorded_as ORDER BY Revision DESC;
    SELECT TOP (1) @last = Definition
    FROM {{ record }} WHERE History_Table = @recorded_as AND Definition IS NOT NULL AND @is_there = 1 ORDER BY Revision DESC;
  END;

  -- Compare with the record.
  IF @last IS NOT NULL
  BEGIN
    {% filter indent(4, first=true) %}
{% for fixed in unchangeable %}
SELECT @was = was.fixed, @now = today.fixed
FROM OPENJSON(@last) WITH (fixed {{ text("max") }} '$.{{ fixed }}') AS was CROSS JOIN OPENJSON(@today) WITH (fixed {{ text("max") }} '$.{{ fixed }}') AS today;
IF LOWER(@was) <> LOWER(@now) AND @was <> '' {{ refuse(fixed) }}

{% endfor %}
-- A column that has left keeps its values, and so its type.
{% set next_misfit %}
SELECT TOP (1) @column_place = c.place, @column = c.name, @was = was.type, @now = c.type
FROM OPENJSON(@today, '$.columns') {{ columns }} AS c
JOIN (
  SELECT LOWER(e.name) {{ collated }} AS name, e.type {{ collated }} AS type,
    ROW_NUMBER() OVER (PARTITION BY LOWER(e.name) ORDER BY r.Revision DESC) AS age
  FROM {{ record }} AS r CROSS APPLY OPENJSON(r.Definition, '$.columns') {{ columns }} AS e
  WHERE r.History_Table = @recorded_as
) AS was ON was.name = LOWER(c.name) AND was.age = 1
{{ widening("was.type", "c.type", declared_widenings) }}
WHERE c.place > @after AND was.type <> c.type AND w.found IS NULL
ORDER BY c.place;
{% endset %}
{% call each("@column_place", next_misfit) %}
{{ refuse("type") }}
{% endcall +%}
    {% endfilter +%}
  END;

  -- Compare with the catalogue.
  IF @refusal IS NULL
  BEGIN
    {% filter indent(4, first=true) %}
{% include "tsql/deploy/owned.sql" %}
    {% endfilter +%}
  END;

  -- What goes while something else comes may have been renamed.
  IF @is_confirmed = 0 AND @revision = 0 AND @gone IS NOT NULL
  BEGIN
    SET @was = @gone;
    {{ refuse("table_rename") }}
  END;
  IF @is_confirmed = 0 AND @is_there = 1
  BEGIN
    SELECT @owned_name = o.name FROM {{ names("@table", "owned[0]") }} AS o;
    WITH was AS (
      SELECT c.name FROM OPENJSON(@last, '$.columns') WITH (name {{ text(512) }}, is_stored bit) AS c WHERE c.is_stored = 1
      UNION ALL
      SELECT h.name FROM {{ catalogue() | indent(6) }} AS h WHERE @last IS NULL
    )
    SELECT
      @was = (SELECT MIN(was.name) FROM was WHERE LOWER(was.name) NOT IN (
        SELECT LOWER(c.name) FROM {{ names("@table", "owned[0].columns") }} AS c
        UNION ALL SELECT LOWER(c.name) FROM {{ names("@table", "retired") }} AS c
      )),
      @column = (
        SELECT MIN(c.name) FROM OPENJSON(@today, '$.columns') WITH (name {{ text(512) }}, is_stored bit) AS c
        WHERE c.is_stored = 1 AND LOWER(c.name) NOT IN (SELECT LOWER(was.name) FROM was)
      );
    IF @was IS NOT NULL AND @column IS NOT NULL {{ refuse("column_rename") }}
  END;

  -- With no record, only the rows can show the key.
  IF @refusal IS NULL AND @is_there = 1 AND @last IS NULL EXEC (@key_check);

  IF @refusal IS NULL AND @dry_run = 0 AND (@steps <> '' OR @is_changed = 1)
  BEGIN
    BEGIN TRANSACTION;
    SET @after = 1;
    WHILE CHARINDEX(@go, @steps, @after) > 0
    BEGIN
      SET @step = SUBSTRING(@steps, @after, CHARINDEX(@go, @steps, @after) - @after);
      SET @after = CHARINDEX(@go, @steps, @after) + 4;
      EXEC (@step);
    END;
    IF @is_there = 0 AND @revision > 0
      DELETE FROM {{ record }} WHERE History_Table = @recorded_as;
    IF @is_changed = 1
      INSERT INTO {{ record }} (History_Table, Revision, Table_Name, Deployed_Date, Fingerprint, Definition)
      VALUES (@recorded_as, @revision + 1, @name, @started, @fingerprint, @today);
    COMMIT TRANSACTION;
  END;
END TRY
BEGIN CATCH
  IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;
  SET @refusal = ERROR_MESSAGE();
END CATCH;

IF @refusal IS NOT NULL
  SET @refusals = CONCAT(@refusals + CHAR(10), 'histc: ', @shown, ': ', @refusal);
{% if not is_automatic %}
IF @refusal IS NOT NULL OR @steps <> ''
  SELECT @name AS Table_Name, @refusal AS Refusal, CASE WHEN @refusal IS NULL THEN @steps END AS Statements;
{% endif %}
