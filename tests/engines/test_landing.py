"""What a scenario cannot set up: other objects, an engine's own types and collations, and a caller's transaction."""

from datetime import date

import pytest

from harness.engine import EngineError
from harness.evolving import begin, defined, deliver, load
from harness.loads.definition import Column, Definition
from harness.loads.table import Table
from harness.loads.types import TEXT, Type

ON_TSQL = pytest.mark.engines("tsql", "fabric")
PLAIN = {"id": "int", "v": "varchar(5)"}


def live(table):
    return sorted(row[0] for row in table.versions() if row[-2:] == (1, 0))


@pytest.mark.full("spark35", "spark41")
@pytest.mark.parametrize(
    ("options", "kept"), [pytest.param({}, [1, 2], id="ISO only"), ({"DateFormat": "dd-MM-yyyy"}, [1])]
)
def test_another_objects_landing_table_is_read_as_its_own_load_reads_it(engine, tmp_path, options, kept):
    column = {"SourceColumn": "day", "SourceDataType": "date"}
    other = {"Connection": "o", "SourceTable": "<name>", "KeepHistory": False, "Columns": [column], **options}
    scope = {"BronzeDeleteFilterQuery": "SELECT day FROM dbo.o_<name>"}
    table = Table(engine, defined({"id": "int", "day": "date"}, settings=scope, others=[other]), tmp_path)
    table.fill(table.named("dbo.o_<name>"), {"day": TEXT}, [["01-02-2025"]])
    load(table, 1, [(1, date(2025, 1, 2)), (2, date(2025, 2, 1))])
    load(table, 2, [(3, None)])
    assert live(table) == [*kept, 3]


@pytest.mark.engines("spark35", "spark41")
@pytest.mark.full("spark41")
def test_a_nested_value_is_named(engine, tmp_path):
    table = Table(engine, defined(PLAIN), tmp_path)
    begin(table, 1)
    for kind, declared in [("struct", "STRUCT<a: INT>"), ("array", "ARRAY<STRING>"), ("map", "MAP<STRING, INT>")]:
        engine.replace_table(table.landing, [("id", "INT"), ("v", declared)])
        assert f"v lands as {kind}, which history cannot hold: use to_json" in table.refusal(table.script("load"))


@pytest.mark.engines("fabric")
def test_a_text_that_a_lakehouse_may_have_cut_is_refused(engine, tmp_path):
    places = {"Landing": {"Database": "lake"}}
    table = Table(engine, defined({"id": "int", "v": "nvarchar(max)"}, project=places), tmp_path)

    def land(kind, text):
        engine.replace_table(("lake", *table.landing), [("id", "int"), ("v", kind)], [(1, text)])

    begin(table, 1)
    land("varchar(8000)", "雪" * 2666)
    assert "v may have been cut at 8,000 bytes" in table.refusal(table.script("load"))
    for batch, (kind, text) in enumerate([("varchar(8000)", "x" * 7996), ("varchar(max)", "x" * 8000)], 2):
        land(kind, text)
        begin(table, batch)
        table.run("load")
        assert table.read(table.stored)[1, text] == 1


@ON_TSQL
def test_only_a_bad_row_is_copied_as_text(engine, tmp_path):
    """A second copy of every value would pass SQL Server's row size at about 155 columns."""
    table = Table(engine, defined(PLAIN, settings={"MaxRejectedRows": 3}), tmp_path)
    table.fill(table.landing, dict.fromkeys(PLAIN, TEXT), [["1", "a"], ["2", "too long"], ["3", "b"], ["03", "c"]])
    begin(table, 1)
    commit = "IF @owns_transaction = 1 COMMIT TRANSACTION;"
    (staged,) = engine.execute(table.script("load").replace(commit, f"{commit} SELECT * FROM #{table.name}_landed;"))
    assert sorted(str(row["_landed_v"]) for row in staged.dicts()) == ["None", "b", "c", "too long"]


@pytest.mark.engines("tsql")
def test_sql_servers_special_types_are_read_by_value(engine, tmp_path):
    typed = {"LandingTypes": "typed"}
    special = {"stamp": "rowversion", "photo": "image", "doc": "xml"}
    columns = [Column("id", Type("int"), True), *(Column(name, Type(kind)) for name, kind in special.items())]
    table = Table(engine, Definition(columns), tmp_path)
    row = (1, b"\0\0\0\0\0\0\7\xd1", b"\x89PNG", "<a/>")
    engine.replace_table(table.landing, [("id", "int"), *special.items()], [row])
    begin(table, 1)
    assert "LandingTypes" in table.refusal(table.script("load"))
    table.define(Definition(columns, options=typed))
    table.run("load")
    assert table.read(table.stored) == {row: 1}


@pytest.mark.engines("tsql")
def test_a_load_goes_to_the_database_whose_collation_history_has(engine, tmp_path):
    engine.set_collation("exact", "Latin1_General_100_BIN2")
    places = {"Landing": {"Database": "exact"}, "History": {"Database": "exact"}}
    table = Table(engine, defined({"id": "varchar(5)", "v": "int"}, project=places), tmp_path, "exact.his.batches")
    table.run("_batch/create")
    engine.replace_table(("exact", *table.landing), [("id", "varchar(5)"), ("v", "int")], [("a", 1), ("A", 2)])
    begin(table, 1)
    table.run("load")
    assert sorted(row[:2] for row in engine.rows(("exact", *table.history)).rows) == [("A", 2), ("a", 1)]


@ON_TSQL
def test_a_load_joins_its_callers_transaction_and_says_when_it_ends_it(engine, tmp_path):
    table = Table(engine, defined(PLAIN), tmp_path)
    deliver(table, [(1, "a")])
    begin(table, 1)
    engine.execute(f"BEGIN TRANSACTION;\n{table.script('load')}\nROLLBACK TRANSACTION;")
    assert not table.versions()
    deliver(table, [(1, "a"), (1, "b")])
    with pytest.raises(EngineError, match="delivered twice.*The caller's transaction is rolled back"):
        engine.execute(f"BEGIN TRANSACTION;\n{table.script('load')}")


@pytest.mark.engines("spark41")
def test_a_collation_that_would_hide_changes_is_refused(engine, tmp_path):
    table = Table(engine, defined({"id": "varchar(5)", "v": "varchar(5)"}), tmp_path)
    view = f"CREATE OR REPLACE VIEW {'.'.join(table.landing)} AS SELECT 'k' AS id, 'a' COLLATE UTF8_LCASE"
    engine.run(f"CREATE SCHEMA IF NOT EXISTS dbo;\n{view} AS v;")
    begin(table, 1)
    assert "v lands as string collate utf8_lcase" in table.refusal(table.script("load"))
    engine.run(f"{view} COLLATE UTF8_BINARY AS v;")
    table.run("load")
    assert table.read(table.stored) == {("k", "a"): 1}

    # Delta 4.1 stores no collation, so a view stands in for a history table that has one.
    history = ".".join(table.history)
    collated = f"SELECT h.* EXCEPT (v), v COLLATE UTF8_LCASE AS v FROM {history} AS h"
    engine.run(f"CREATE VIEW {history}_collated AS {collated};")
    script = table.script("preview").replace(f"{history} AS h ON false", f"{history}_collated AS h ON false")
    assert "v is stored as string collate UTF8_LCASE, which hides changes" in table.refusal(script)


@pytest.mark.engines("spark35", "spark41")
@pytest.mark.full("spark41")
def test_the_merge_alone_refuses_what_would_change_a_value(engine, tmp_path):
    """A runner that fetches no results never runs the statement before it."""
    table = Table(engine, defined({"id": "varchar(9)", "amount": "decimal(18,2)"}), tmp_path)
    merge = table.script("load").split(";\n", 1)[1]
    begin(table, 1)
    table.fill(table.landing, {"id": Type("float"), "amount": TEXT}, [[1042.0, None]])
    assert "id is not a valid varchar(9)" in table.refusal(merge)
    table.fill(table.landing, {"id": TEXT, "amount": Type("datetime2(6)")}, [["a", "2025-03-01T10:00:00Z"]])
    assert "amount is not a valid decimal(18,2)" in table.refusal(merge)
    table.define(defined({"id": "varchar(9)", "amount": "decimal(20,4)"}))
    deliver(table, [])
    assert "amount is not stored as" in table.refusal(table.script("load").split(";\n", 1)[1])
