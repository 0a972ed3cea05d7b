"""Every T-SQL file that histc writes passes Microsoft's parser and binder, and those gates catch mistakes."""

import csv

import pytest
import yaml

from harness import toolchain
from harness.tsql import gates
from harness.tsql.errors import GateError, Unsupported

ON_THE_RUNNER = pytest.mark.engines("tsql", "fabric")

EXAMPLES = toolchain.ROOT / "examples"
VERSIONS_AND_DELETES = {
    "erp_budgets": (5, 1),
    "erp_customers": (6, 1),
    "erp_invoices": (6, 1),
    "erp_prices": (4, 1),
    "erp_timesheets": (5, 1),
    "shop_accounts": (4, 0),
    "shop_orders": (4, 0),
    "shop_products": (3, 1),
}
TYPES = [
    *("bit", "tinyint", "smallint", "int", "bigint", "decimal(38,10)", "money", "smallmoney", "real", "float"),
    *("date", "time", "datetime", "smalldatetime", "datetime2", "datetimeoffset(3)", "uniqueidentifier"),
    *("char(3)", "varchar(20)", "nchar(3)", "nvarchar(20)", "nvarchar(max)", "varbinary(8)", "varbinary(max)"),
]


def build(engine, definitions, out):
    """Every script, by its path. Those that create something come first."""
    toolchain.call(toolchain.histc(), "build", definitions, "--target", engine.target, "--scripts=all", "--out", out)
    folder = out / engine.target
    paths = sorted(folder.rglob("*.sql"), key=lambda path: (path.name != "create.sql", -len(path.parts), path))
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8-sig") for path in paths}


def pass_gates(engine, script):
    gates.check_syntax(script, engine.target)
    gates.check_names(script, engine.session.catalog)


def text_columns(names):
    return [(name, "varchar(100)") for name in names]


def check_all(engine, scripts):
    for path, script in scripts.items():
        try:
            if path.endswith("create.sql") or "CREATE OR ALTER" in script:
                engine.run(script)
            pass_gates(engine, script)
        except AssertionError as error:
            error.add_note(f"in {path}")
            raise


@ON_THE_RUNNER
def test_every_script_of_the_examples(engine, tmp_path):
    for delivery in min((EXAMPLES / "deliveries").iterdir()).glob("*.csv"):
        header = next(csv.reader(delivery.read_text("utf-8").splitlines()))
        engine.replace_table(("dbo", delivery.stem), text_columns(header))
    scripts = build(engine, EXAMPLES, tmp_path)
    assert {path.rpartition("/")[2] for path in scripts} >= {"load.sql", "preview.sql", "rollback.sql", "views.sql"}
    check_all(engine, scripts)


@pytest.mark.engines("tsql", "fabric", "sqlserver")
@pytest.mark.full("fabric")
@pytest.mark.parametrize("table", sorted({file.stem for file in EXAMPLES.glob("deliveries/*/*_*.csv")}))
def test_each_example_loads_its_deliveries(engine, tmp_path, table):
    engine.reset()
    scripts = build(engine, EXAMPLES, tmp_path)
    for path in (path for path in scripts if path.endswith("create.sql")):
        engine.run(scripts[path])
    for day in sorted((EXAMPLES / "deliveries").iterdir()):
        for delivery in day.glob("*.csv"):
            header, *rows = csv.reader(delivery.read_text("utf-8").splitlines())
            engine.replace_table(("dbo", delivery.stem), text_columns(header), rows)
        engine.run(scripts["_batch/begin.sql"])
        engine.run(scripts[f"{table}/load.sql"])
    history = engine.rows(("his", table)).dicts()
    assert (len(history), sum(row["Row_Is_Deleted"] for row in history)) == VERSIONS_AND_DELETES[table]


@ON_THE_RUNNER
@pytest.mark.full
def test_a_table_of_a_thousand_columns(engine, tmp_path):
    columns = [{"SourceColumn": f"c{place}", "SourceDataType": TYPES[place % len(TYPES)]} for place in range(999)]
    columns.append({"SourceColumn": "id", "SourceDataType": "int", "IsPrimaryKey": True})
    definition = {"Connection": "gates", "DataPlatformObjectname": "wide", "Columns": columns}
    (tmp_path / "wide.yaml").write_text(yaml.safe_dump(definition))
    engine.replace_table("dbo.gates_wide", text_columns(each["SourceColumn"] for each in columns))
    scripts = build(engine, tmp_path / "wide.yaml", tmp_path / "sql")
    assert "c998" in scripts["gates_wide/load.sql"]
    # `_column_changes` selects each column twice. SQL Server takes 4,096 in a SELECT, but PostgreSQL only 1,664.
    views = scripts.pop("gates_wide/views.sql")
    check_all(engine, scripts)
    pass_gates(engine, views)


@ON_THE_RUNNER
@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("SELECT id, FROM gated", "Incorrect syntax"),
        ("MERGE gated AS g USING gated AS s ON g.id = s.id WHEN MATCHED THEN DELETE", "semi-colon"),
        ("SELECT 1 FROM gated WHERE id IS DISTINCT FROM 1", "Incorrect syntax"),
        ("SELECT * FROM (WITH w AS (SELECT 1 AS one) SELECT * FROM w) AS d", "Incorrect syntax"),
        (f"SELECT 1 AS {'x' * 129}", "too long"),
        ("SELECT TRIM(' a')", "does not allow TRIM"),
        ("SELECT missing FROM gated", "Invalid column name 'missing'"),
        ("IF 1 = 0 SELECT id FROM missing", "Invalid object name 'missing'"),
        ("SELECT g.id FROM gated AS h", "could not be bound"),
        ("SELECT id FROM gated AS a, gated AS b", "Ambiguous"),
        ("SELECT @undeclared", "Must declare"),
        ("SELECT LEN('a', 'b')", "requires 1 argument"),
    ],
)
def test_a_planted_mistake_is_caught(engine, script, complaint):
    engine.replace_table("gated", [("id", "int")])
    pass_gates(engine, "SELECT id FROM gated")
    with pytest.raises((GateError, Unsupported), match=complaint):
        pass_gates(engine, script)


@ON_THE_RUNNER
@pytest.mark.parametrize(
    ("script", "only_on"),
    [
        *(
            (f"CREATE TABLE u (a {of})", "tsql")
            for of in ("nvarchar(9)", "tinyint", "money", "datetime", "datetimeoffset(6)", "datetime2", "time(7)")
        ),
        ("ALTER TABLE u ALTER COLUMN a nchar(9)", "tsql"),
        ("CREATE TABLE u (a int PRIMARY KEY)", "tsql"),
        ("CREATE TABLE [a/b] (a int)", "tsql"),
        ("CREATE TABLE #u (a int)", "tsql"),
        ("SET XACT_ABORT ON", "tsql"),
        ("SET TRANSACTION ISOLATION LEVEL READ COMMITTED", "tsql"),
        ("SELECT a FROM u WITH (HOLDLOCK)", "tsql"),
        ("SELECT @@ROWCOUNT", "tsql"),
        ("SAVE TRANSACTION here", "tsql"),
        ("ROLLBACK TRANSACTION here", "tsql"),
        ("SELECT XACT_STATE()", "tsql"),
        *((f"CREATE TABLE u (a {of})", "tsql") for of in ("text", "ntext", "image", "xml", "rowversion")),
        ("SELECT 'a' COLLATE Latin1_General_100_BIN2", "tsql"),
        ("SELECT 'a' COLLATE Latin1_General_100_BIN2_UTF8", "fabric"),
        ("CREATE TABLE #u (a int) WITH (DISTRIBUTION = ROUND_ROBIN)", "fabric"),
    ],
)
def test_each_target_is_refused_what_only_the_other_has(engine, script, only_on):
    if engine.target == only_on:
        gates.check_syntax(script, only_on)
    else:
        with pytest.raises(GateError, match=f"the target {engine.target} does not have"):
            engine.run(script)


@ON_THE_RUNNER
def test_the_binder_knows_other_databases(engine):
    engine.replace_table("Gates.Own.Thing", [("Id", "int")])
    pass_gates(engine, "SELECT Id FROM Gates.Own.Thing")
    with pytest.raises(GateError, match="Invalid object name"):
        pass_gates(engine, "SELECT Id FROM Own.Thing")


@ON_THE_RUNNER
def test_the_engine_binds_what_it_runs(engine):
    with pytest.raises(GateError, match="Invalid object name"):
        engine.run("IF 1 = 0 SELECT id FROM missing")
