"""A migration loses no version and makes none, whatever state it meets."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count, takewhile

import pytest

from harness.cli import histc
from harness.deploying import Warehouse, described
from harness.engine import EngineError
from harness.engines import CLASSIC_SPARKS
from harness.evolving import NO_CHANGE, defined, deliver, load
from harness.loads.definition import Column
from harness.loads.table import HISTORY_COLUMNS, Table
from harness.loads.types import Type

pytestmark = [pytest.mark.full("fabric", "spark41")]

# The old type, the new one, and a value.
WIDENINGS = [
    ("tinyint", "int", "255"),
    ("int", "bigint", "-2147483648"),
    ("smallint", "decimal(5,0)", "32767"),
    ("int", "money", "7"),
    ("bigint", "decimal(22,2)", "9223372036854775807"),
    ("decimal(18,2)", "decimal(20,4)", "1234567890123456.78"),
    ("smallmoney", "money", "1.2345"),
    ("money", "decimal(38,10)", "922337203685477.5807"),
    ("datetime", "datetime2(7)", "2025-01-02 03:04:05.003"),
    ("smalldatetime", "datetime", "2025-01-02 03:04"),
    ("datetime2(3)", "datetime2(6)", "2025-01-02 03:04:05.678"),
    ("datetimeoffset(0)", "datetimeoffset(3)", "2025-01-02 03:04:05+02:00"),
    ("time(0)", "time(3)", "03:04:05"),
    ("char(3)", "nchar(6)", "ab"),
    ("varchar(5)", "nvarchar(5)", "é "),
    ("nvarchar(5)", "nvarchar(max)", "Ω"),
    ("varbinary(2)", "varbinary(max)", "0x0100"),
]


def migrate(table, definition):
    table.define(definition)
    assert table.write_migration()
    table.run("migrate")


def test_widening_keeps_every_value_and_the_columns_that_have_left(engine, tmp_path, full):
    # Spark takes long to plan a wide table.
    widenings = WIDENINGS if full or engine.target != "spark" else WIDENINGS[5:6]
    old, new = ({f"c{place}": each[side] for place, each in enumerate(widenings)} for side in (0, 1))
    values = [value for *_, value in widenings]
    project = {"TableProperties": {"owner.team": "finance"}}
    table = Table(engine, defined({"id": "int", "gone": "int", **old}, project=project), tmp_path)
    load(table, 1, [(1, 5, *values), (2, None, *[None] * len(values))])
    before = table.versions()
    table.define(defined({"id": "int", **old}, project=project))
    assert not table.write_migration()

    migrate(table, defined({"id": "bigint", **new, "new one": "int"}, project=project))
    table.run("migrate")

    kept = {name: kind for name, kind in table.stored.items() if name != "new one"} | HISTORY_COLUMNS
    # Only SQL Server pads, and it pads to the new length.
    padded = {tuple("ab    " if value == "ab " else value for value in row): n for row, n in before.items()}
    assert table.read(kept) == padded
    deliver(table, [(1, *values, None), (2, *[None] * len(values), None)])
    assert table.preview() == NO_CHANGE

    flags = dict(zip(HISTORY_COLUMNS, next(iter(table.read(HISTORY_COLUMNS))), strict=True))
    if engine.target != "fabric":
        with pytest.raises(EngineError, match="NULL"):
            engine.insert(table.history, ["id", *flags], [(None, *flags.values())])
    if engine.target == "tsql":
        with pytest.raises(EngineError, match="PRIMARY KEY"):
            engine.insert(table.history, ["id", *flags], [(1, *flags.values())])
    if engine.target == "spark":
        properties = dict(engine.run(f"SHOW TBLPROPERTIES {'.'.join(table.history)}")[0].rows)
        assert (properties["owner.team"], properties["delta.enableDeletionVectors"]) == ("finance", "true")


@pytest.mark.full(*CLASSIC_SPARKS)
def test_a_column_comes_back_with_its_values_but_not_as_another_type(engine, tmp_path):
    table = Table(engine, defined({"id": "int", "w": "int"}), tmp_path)
    load(table, 1, [(1, 5)])
    table.define(defined({"id": "int"}))
    assert not table.write_migration()

    table.define(defined({"id": "int", "more": "int", "w": "date"}))
    assert table.write_migration()
    assert "column w is not stored as date" in table.refusal(table.script("migrate"))
    table.define(defined({"id": "int"}))
    table.write_migration()

    migrate(table, defined({"id": "int", "w": "int", "unit price": "money"}))
    table.run("migrate")
    deliver(table, [(1, 5, None)])
    assert table.preview() == NO_CHANGE
    deliver(table, [(1, 5, 2.5)])
    assert table.preview() == NO_CHANGE | {"update": 1}


@pytest.mark.full(*CLASSIC_SPARKS)
def test_column_mapping_is_switched_on_under_the_oldest_protocol(engine, tmp_path):
    project = {"DeletionVectors": False}
    table = Table(engine, defined({"id": "int"}, project=project), tmp_path)
    load(table, 1, [(1,)])
    migrate(table, defined({"id": "int", "a (b)": "int"}, project=project))
    load(table, 2, [(1, None), (2, 7)])
    migrate(table, defined({"id": "bigint"}, project=project))
    assert table.read(table.stored) == {(1, None): 1, (2, 7): 1}


@pytest.mark.engines("spark35", "spark41")
@pytest.mark.full
def test_a_rewrite_checks_the_types_itself(engine, tmp_path):
    table = Table(engine, defined({"id": "int", "w": "varchar(5)"}), tmp_path)
    load(table, 1, [(1, "007")])
    table.define(defined({"id": "int"}))
    table.write_migration()
    table.define(defined({"id": "bigint", "w": "int"}))
    table.write_migration()
    _check, rewrite = table.script("migrate").split(";\n", 1)
    assert "column w has another type" in table.refusal(rewrite)


@pytest.mark.full(*CLASSIC_SPARKS)
def test_an_earlier_migration_never_narrows(engine, tmp_path):
    table = Table(engine, defined({"id": "int", "n": "smallint"}), tmp_path)
    migrate(table, defined({"id": "int", "n": "int"}))
    earlier = table.script("migrate")
    migrate(table, defined({"id": "int", "n": "bigint"}))
    load(table, 1, [(1, 2**40)])
    assert "column n is not stored as" in table.refusal(earlier)


@pytest.mark.engines("tsql", "fabric", "sqlserver")
@pytest.mark.parametrize("key", ["nvarchar(500)", "nvarchar(max)"])
def test_a_key_outgrows_its_index(engine, tmp_path, key):
    table = Table(engine, defined({"code": "varchar(10)"}), tmp_path)
    load(table, 1, [("a",)])
    migrate(table, defined({"code": key}))
    load(table, 2, [("a",), ("x" * 500,)])
    assert table.read(table.stored) == {("a",): 1, ("x" * 500,): 1}


@pytest.mark.engines("tsql", "fabric")
def test_a_migration_that_is_cut_off_leaves_the_old_table_or_the_new(engine, tmp_path):
    table = Table(engine, defined({"id": "int", "n": "int"}), tmp_path)
    load(table, 1, [(1, 2)])
    old_preview = table.script("preview")
    table.define(defined({"id": "bigint", "n": "bigint", "w": "int"}))
    table.write_migration()
    script, stops = table.script("migrate"), 0
    while "w" not in engine.rows(table.history).columns:
        assert dict(engine.run(old_preview)[-1].rows) == NO_CHANGE
        stops += 1
        engine.run(script, stop_after=stops)
    deliver(table, [(1, 2, None)])
    assert stops > 5 and table.preview() == NO_CHANGE


@pytest.mark.full(*CLASSIC_SPARKS)
def test_a_renamed_key_needs_no_migration(engine, tmp_path):
    definition = defined({"id": "int", "n": "int"})
    table = Table(engine, definition, tmp_path)
    load(table, 1, [(1, 2)])
    key = Column("number", Type("int"), is_key=True, options={"HistoryColumn": "id"})
    table.define(replace(definition, columns=[key, definition.columns[1]]))
    assert not table.write_migration()
    deliver(table, [(1, 2)])
    assert table.preview() == NO_CHANGE


@pytest.mark.engines("tsql")
def test_what_may_be_a_rename_gets_no_migration_until_the_yaml_says_which(engine, tmp_path):
    def diff(status, **columns):
        for name, own in [("old", {"Yr": "int"}), ("new", columns)]:
            (tmp_path / name).mkdir(exist_ok=True)
            Warehouse(engine, tmp_path / name, History={"Schema": "his"}).define(a=described({"Id": "int"} | own))
        printed = histc(tmp_path, "diff", "old", "new", "--target=tsql", "--out=sql", status=status)
        return printed, (tmp_path / "sql/tsql/p_a/migrate.sql").exists()

    printed, is_written = diff(1, Year="int")
    assert "HistoryColumn: `Yr`" in printed and "IsActive: false" in printed and not is_written
    assert not diff(0, Year={"SourceDataType": "int", "HistoryColumn": "Yr"})[1]
    assert diff(0, Yr={"IsActive": False}, Year="int")[1]


@pytest.mark.full(*CLASSIC_SPARKS)
def test_events_and_rejects_are_created_and_follow_the_columns(engine, tmp_path):
    def feed(columns, **settings):
        definition = defined(columns, settings={"SequenceColumns": "lsn"} | settings)
        key, sequence, *others = definition.columns
        return replace(definition, columns=[key, replace(sequence, options={"IsStored": False}), *others])

    table = Table(engine, defined({"id": "int"}, settings={"MaxRejectedRows": 1}), tmp_path)
    load(table, 1, [(1,)])
    migrate(table, feed({"id": "int", "lsn": "int", "a b": "int"}))
    load(table, 2, [(1, 1, 5)])

    # The rejects are there from before, and lack two columns.
    migrate(table, feed({"id": "bigint", "lsn": "bigint", "a b": "int"}, MaxRejectedRows=1))
    table.run("migrate")
    load(table, 3, [(2**40, 2**40, 6), (1, 2, "bad")])
    assert table.read(table.in_events, "_events") == {(1, 1, 5): 1, (2**40, 2**40, 6): 1}
    assert [row[4:] for row in table.rejects()] == [("1", "2", "bad")]
    assert table.read(table.stored) == {(1, None): 1, (1, 5): 1, (2**40, 6): 1}


@pytest.mark.full(*CLASSIC_SPARKS)
def test_someone_elses_table_does_not_become_the_events(engine, tmp_path):
    table = Table(engine, defined({"id": "int", "lsn": "int"}), tmp_path)
    table.define(defined({"id": "int", "lsn": "int"}, settings={"SequenceColumns": "lsn"}))
    table.fill(table.owned["events"], table.stored, [])
    assert table.write_migration()
    with pytest.raises(EngineError, match=r"column \w+ of his.\w+_events is not stored as|_events has no column"):
        table.run("migrate")


@pytest.mark.full(*CLASSIC_SPARKS)
@pytest.mark.parametrize("dropped", ["", "_events"])
def test_a_migration_does_not_create_a_dropped_table_again(engine, tmp_path, dropped):
    columns, settings = {"id": "int", "lsn": "int"}, {"SequenceColumns": "lsn"}
    table = Table(engine, defined(columns, settings=settings), tmp_path)
    load(table, 1, [(1, 1)])
    name = ".".join(table.history) + dropped
    engine.run(f"DROP TABLE {name};")
    table.define(defined(columns, settings=settings | {"MaxRejectedRows": 1}))
    assert table.write_migration()
    with suppress(EngineError):
        table.run("migrate")
    with pytest.raises(EngineError):
        engine.rows(name)


@pytest.mark.engines(*CLASSIC_SPARKS)
@pytest.mark.full
def test_a_rewrite_loses_no_row_that_is_written_beside_it(engine, tmp_path):
    """The manual says to pause the loads. If one runs all the same, one of the two must fail."""
    table = Table(engine, defined({"id": "int", "n": "int"}), tmp_path)
    load(table, 1, [(0, 0)])
    flags = dict(zip(HISTORY_COLUMNS, next(iter(table.read(HISTORY_COLUMNS))), strict=True))
    table.define(defined({"id": "int", "n": "bigint"}))
    table.write_migration()
    written = {(0, 0): 1}
    with ThreadPoolExecutor(1) as thread:
        rewriting = thread.submit(lambda: [attempt(table.run, "migrate") for _ in range(3)])
        for key in takewhile(lambda _: not rewriting.done(), count(1)):
            if attempt(engine.insert, table.history, ["id", "n", *flags], [(key, 0, *flags.values())]):
                written[key, 0] = 1
        rewriting.result()
    table.run("migrate")
    assert len(written) > 1 and table.read(table.stored) == written


def attempt(write, *arguments):
    """Whether it was written. It may fail only because the other write came first."""
    try:
        write(*arguments)
    except EngineError as error:
        assert re.search("(?i)concurrent|INCOMPATIBLE_DATATYPE", str(error))
        return False
    return True
