"""Another tool's history becomes one that audits clean, and that the same delivery leaves alone."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from harness import dbt, spark
from harness.engines import CLASSIC_SPARKS
from harness.evolving import NO_CHANGE, adoption, begin, defined, deliver
from harness.loads.definition import Column, Definition
from harness.loads.table import BIGINT, HIGH, LOW, MOMENT, Batch, Table, assert_same, usual_date
from harness.loads.types import TEXT, Type

pytestmark = [pytest.mark.warehouse, pytest.mark.full("fabric", *CLASSIC_SPARKS)]

COLUMNS = {"id": "int", "price": "decimal(9,2)"}
EASYFABRIC = {"id": TEXT, "price": TEXT, "SYSTEMSTATETIMESTAMP": BIGINT}
DBT = {"id": Type("int"), "price": TEXT, "dbt_valid_from": MOMENT, "dbt_valid_to": MOMENT}
BATCH = 7


def day(number):
    return datetime(2025, 1, number, 10, 20, 30)


def stamp(number):
    return int(f"{day(number):%Y%m%d%H%M%S}")


# Key 1 changes, 2 is deleted, 3 is deleted and returns, and 4 stays as it was.
EVENTS = [
    ("1", "1.5", stamp(1)),
    ("1", "2.50", stamp(2)),
    ("2", None, stamp(1)),
    ("2", None, -stamp(3)),
    ("2", None, -stamp(4)),
    ("3", "3", stamp(1)),
    (" 3", "never read", -stamp(2)),
    ("3", "3", stamp(4)),
    ("4", "4", stamp(2)),
]
# Key, price, from, to, latest and deleted.
VERSIONS = [
    (1, "1.5", 1, 2, 0, 0),
    (1, "2.50", 2, None, 1, 0),
    (2, None, 1, 3, 1, 1),
    (3, "3", 1, 2, 0, 1),
    (3, "3", 4, None, 1, 0),
    (4, "4", 2, None, 1, 0),
]
DELIVERY = [(1, "2.5"), (3, "3.00"), (4, 4)]


def snapshot(current=None):
    return [(key, price, day(start), day(end) if end else current) for key, price, start, end, *_ in VERSIONS]


def prepared(engine, folder, columns, rows, **more):
    table = Table(engine, defined(COLUMNS, **more), folder)
    source = f"old.{table.name}"
    table.fill(source, columns, rows)
    begin(table, BATCH)
    return table, source


def assert_adopted(table, first_from_low_date=True, ahead=timedelta()):
    expected, seen = Counter(), set()
    for key, price, start, end, *flags in VERSIONS:
        started = LOW if first_from_low_date and key not in seen else day(start) - ahead
        ended = (BATCH, started, day(end) - ahead) if end else (0, started, HIGH)
        expected[key, Type("decimal").parse(price), BATCH, *ended, *flags] += 1
        seen.add(key)
    assert_same(table.versions(), expected, "history")


def assert_settled(table):
    assert table.audit() == []
    deliver(table, DELIVERY)
    assert table.preview() == NO_CHANGE


def test_easyfabric(engine, tmp_path):
    table, source = prepared(engine, tmp_path, EASYFABRIC, EVENTS)
    script = adoption(table, tmp_path, "easyfabric", source)
    engine.run(script)
    assert_adopted(table)
    assert_settled(table)
    assert "history is not empty" in table.refusal(script)


def test_dbt_with_a_row_for_each_delete_and_a_date_for_current(engine, tmp_path):
    current = datetime(9999, 12, 31)
    rows = [(*row, "False") for row in snapshot(current)]
    rows += [(2, None, day(3), current, "True"), (3, "3", day(2), day(4), "True")]
    rows += [(None, None, day(3), current, "True")]
    table, source = prepared(engine, tmp_path, DBT | {"dbt_is_deleted": TEXT}, rows)
    engine.run(adoption(table, tmp_path, "dbt", source))
    assert_adopted(table)


def test_a_renamed_flag_is_never_taken_for_a_missing_one(engine, tmp_path):
    rows = [(*row, "False") for row in snapshot()] + [(2, None, day(3), None, "True")]
    renamed = {"id": Type("int"), "price": TEXT, "since": MOMENT, "until": MOMENT, "gone": TEXT}
    table, source = prepared(engine, tmp_path, renamed, rows)

    def script(*options):
        return adoption(table, tmp_path, "dbt", source, "--valid-from", "since", "--valid-to", "until", *options)

    assert "gone is not declared, and could be dbt_is_deleted" in table.refusal(script())
    assert "has no column went" in table.refusal(script("--deleted-flag", "went"))
    engine.run(script("--deleted-flag", "gone"))
    assert_adopted(table)


def test_dbt_with_gaps_for_deletes_can_be_loaded_on_and_rolled_back(engine, tmp_path):
    table, source = prepared(engine, tmp_path, DBT, snapshot())
    engine.run(adoption(table, tmp_path, "dbt", source))
    assert_adopted(table)
    assert_settled(table)

    deliver(table, [(1, 9), (2, None), (4, 4)])
    assert "was last changed by batch" in table.refusal(table.script("load"))
    begin(table, BATCH + 1)
    table.run("load")
    assert table.audit() == []
    table.run("rollback")
    assert_adopted(table)
    engine.run(table.rollback_script(BATCH))
    assert not table.versions()


@pytest.mark.parametrize(("tool", "zone"), [("easyfabric", "named"), ("dbt", "named"), ("dbt", "-03:30")])
def test_stamps_in_another_zone_and_first_versions_from_their_own_date(engine, tmp_path, tool, zone):
    as_text = [[value if value is None else str(value) for value in row] for row in snapshot()]
    old = (dict.fromkeys(DBT, TEXT), as_text) if tool == "dbt" else (EASYFABRIC, EVENTS)
    table, source = prepared(engine, tmp_path, *old, settings={"FirstVersionFrom": "batch"})
    named = "Europe/Amsterdam" if engine.target == "spark" else "W. Europe Standard Time"
    engine.run(adoption(table, tmp_path, tool, source, "--time-zone", named if zone == "named" else zone))
    assert_adopted(table, first_from_low_date=False, ahead=timedelta(hours=1 if zone == "named" else -3.5))


LATE = usual_date(BATCH) + timedelta(seconds=1)
UNSOUND = {
    "easyfabric": [
        ([(None, "1", stamp(1))], "NULL in key column id"),
        ([("1", "1,5", stamp(1))], "price is not a valid decimal(9,2): 1,5 (id = 1)"),
        ([("1", "1", 20250230000000)], "SYSTEMSTATETIMESTAMP is not a date"),
        ([("1", "1", 2025)], "SYSTEMSTATETIMESTAMP is not a date"),
        ([("1", "1", None)], "SYSTEMSTATETIMESTAMP is not a date"),
        ([("1", "1", stamp(1)), ("01", "2", stamp(1))], "two rows of a key have the same time"),
        ([("1", "1", -stamp(1))], "deleted before its first version"),
        ([("1", "1", stamp(1)), ("1", "1", -20250401000000)], "dated after the current batch"),
    ],
    "dbt": [
        ([(1, "1", None, None)], "dbt_valid_from is not a date"),
        ([(1, "1", LATE, None)], "dated after the current batch"),
        ([(1, "1", day(1), LATE)], "dated after the current batch"),
        ([(1, "1", day(2), day(2))], "does not end after its start"),
        ([(1, "1", day(1), None), (1, "2", day(2), None)], "still current, but is not the last"),
        ([(1, "1", day(1), day(3)), (1, "2", day(2), None)], "two versions overlap (id = 1)"),
    ],
}


@pytest.mark.parametrize("tool", UNSOUND)
def test_an_unsound_source_is_refused(engine, tmp_path, tool):
    columns = DBT if tool == "dbt" else EASYFABRIC
    table, source = prepared(engine, tmp_path, columns, [])
    script = adoption(table, tmp_path, tool, source)
    for rows, cause in UNSOUND[tool]:
        table.fill(source, columns, rows)
        assert cause in table.refusal(script)


def test_text_keys_awkward_names_and_a_renamed_column(engine, tmp_path):
    key, value = Column("order", Type("varchar(5)"), is_key=True), Column("_start", Type("nvarchar(3)"))
    renamed = Column("unit's price", Type("int"), options={"HistoryColumn": "version"})
    table = Table(engine, Definition([key, value, renamed]), tmp_path)
    columns = {column.source: TEXT for column in (key, value, renamed)} | {"SYSTEMSTATETIMESTAMP": BIGINT}
    source = f"old.{table.name}"
    table.fill(source, columns, [("a", "long", "1", stamp(1))])
    begin(table, BATCH)
    script = adoption(table, tmp_path, "easyfabric", source)
    assert "_start is not a valid nvarchar(3): long (order = a)" in table.refusal(script)
    table.fill(source, columns, [("a", "Ω ", "1", stamp(1))])
    engine.run(script)
    assert table.read(table.stored) == {("a", "Ω ", 1): 1}


def test_even_an_empty_source_needs_one_current_batch(engine, tmp_path):
    table, source = prepared(engine, tmp_path, DBT, [])
    script = adoption(table, tmp_path, "dbt", source)
    for ids, cause in [([], "no current batch"), ([1, 1], "is repeated"), ([0], "is not positive")]:
        table.replace_batches([Batch(each, day(9)) for each in ids])
        assert cause in table.refusal(script)


@pytest.mark.full
@pytest.mark.own_spark
def test_snapshots_that_real_dbt_built(tmp_path):
    check = {"unique_key": "id", "strategy": "check", "check_cols": "all"}
    current = {"dbt_valid_to_current": "timestamp('9999-12-31')"}
    snapshots = {
        "ignored": check | {"hard_deletes": "ignore"},
        "invalidated": check | {"hard_deletes": "invalidate"},
        "recorded": check | {"hard_deletes": "new_record"} | current,
    }
    deliveries = [
        [(1, 1.5), (2, 2), (3, 3)],
        [(1, 2.5), (2, 2), (4, 4)],
        [(1, 2.5), (3, 3), (4, 4)],
    ]
    view = "CREATE OR REPLACE VIEW default.prices AS SELECT id, CAST(price AS DECIMAL(9,2)) AS price FROM VALUES"
    dbt.write_project(tmp_path / "dbt", snapshots, "default.prices")
    statements = [f"{view} {', '.join(map(str, rows))} AS t (id, price)" for rows in deliveries]
    tables = dbt.snapshot_after_each(tmp_path / "dbt", statements)
    now = datetime.now(UTC).replace(tzinfo=None)

    with spark.start("3.5", spark.Session(ansi=False)) as engine:
        for name in snapshots:
            sees_deletes = name != "ignored"
            engine.run(f"CREATE TABLE default.{name} USING DELTA LOCATION '{tables / name}'")
            table = Table(engine, defined(COLUMNS, settings={"BronzeSkipDelete": not sees_deletes}), tmp_path)
            table.begin(Batch(1, now + timedelta(hours=1)))
            engine.run(adoption(table, tmp_path, "dbt", f"default.{name}"))

            flags = table.read({column: Type("int") for column in ("id", "Row_Is_Latest", "Row_Is_Deleted")})
            deleted = [(2, 1, 1), (3, 0, 1)] if sees_deletes else [(2, 1, 0)]
            assert flags == Counter([(1, 0, 0), (1, 1, 0), (3, 1, 0), (4, 1, 0), *deleted]), name
            assert table.audit() == []
            adopted = table.versions()
            table.begin(Batch(2, now + timedelta(hours=2)))
            deliver(table, deliveries[-1])
            table.run("load")
            assert table.versions() == adopted


def test_the_values_of_a_person_who_was_erased_are_left_out(engine, tmp_path):
    personal = {"Personal": {"Subject": "adopted", "By": "id", "Columns": ["price"]}}
    table, source = prepared(engine, tmp_path, EASYFABRIC, EVENTS, options=personal)
    # On Spark, the test's own batch table came without the table of erasures.
    table.run("_batch/create")
    erasures = (table.batch_table.split(".")[0], "histc_erasures")
    engine.insert(erasures, ["Subject", "Subject_Key", "Request_Date"], [("adopted", "01", day(9))])
    engine.run(adoption(table, tmp_path, "easyfabric", source))
    assert table.read(table.stored) == {(1, None): 2, (2, None): 1, (3, 3): 2, (4, 4): 1}
    assert_settled(table)
