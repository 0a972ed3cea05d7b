"""Hand-written SCD2 tables and temporal tables, whose rows are plain periods."""

from collections import Counter
from datetime import datetime, timedelta

import pytest

from harness.evolving import NO_CHANGE, adoption, begin, defined, deliver, load
from harness.loads.table import HIGH, LOW, MOMENT, Table, assert_same
from harness.loads.types import TEXT, Type

pytestmark = pytest.mark.full("spark35", "spark41")

INT = Type("int")
COLUMNS = {"id": "int", "price": "int"}
PERIODS = {"id": INT, "price": TEXT, "since": TEXT, "until": TEXT}
STAMPS = ("--valid-from", "since", "--valid-to", "until")
BATCH = 7


def jan(day, *time):
    return datetime(2025, 1, day, *time)


def prepared(engine, folder, columns, rows, declared=COLUMNS, **more):
    table = Table(engine, defined(declared, **more), folder)
    table.fill(f"old.{table.name}", columns, rows)
    begin(table, BATCH)
    return table, f"old.{table.name}"


def assert_adopted(table, versions, delivery):
    """Each version is its values, its start, its end or None, and whether it is latest and deleted."""
    expected = Counter(
        (*values, BATCH, BATCH if end else 0, start, end or HIGH, latest, deleted)
        for *values, start, end, latest, deleted in versions
    )
    assert_same(table.versions(), expected, "history")
    assert table.audit() == []
    deliver(table, delivery)
    assert table.preview() == NO_CHANGE


def test_scd2_with_rows_that_mark_deletes(engine, tmp_path):
    rows = [
        (1, "10", "0001-01-01", "2025-01-02", "I"),
        (1, "never in effect", "2025-01-02", "2025-01-02", "U"),
        (1, "11", "2025-01-02", "9999-12-31", None),
        (2, "20", "2025-01-01", "2025-01-03", "I"),
        (2, "never read", "2025-01-03", None, "it's gone"),
        (3, "30", "2025-01-01", "2025-01-02", "I"),
        (3, "-1", "2025-01-02", "2025-01-04", "U"),
        (3, "30", "2025-01-04", None, "I"),
        (4, "40", "2025-01-01", "2025-01-02", "I"),
        (4, "41", "2025-01-03", "2025-01-05", "I"),
        (5, "50", "2025-01-01", "2025-01-01", "I"),
    ]
    table, source = prepared(engine, tmp_path, PERIODS | {"_end": TEXT}, rows)
    # The condition reads an undeclared column that is named like one of the script's, and a declared one as a number.
    condition = "[_end] = 'it''s gone' OR price < 0 -- or so"
    script = adoption(table, tmp_path, "scd2", source, *STAMPS, "--deleted-when", condition, "--time-zone", "+01:00")
    engine.run(script)
    day = {number: jan(number) - timedelta(hours=1) for number in range(1, 6)}
    versions = [
        (1, 10, LOW, day[2], 0, 0),
        (1, 11, day[2], None, 1, 0),
        (2, 20, LOW, day[3], 1, 1),
        (3, 30, LOW, day[2], 0, 1),
        (3, 30, day[4], None, 1, 0),
        (4, 40, LOW, day[2], 0, 1),
        (4, 41, day[3], day[5], 1, 1),
    ]
    assert_adopted(table, versions, [(1, 11), (3, 30)])


def test_scd2_whose_ends_are_last_days_or_moments(engine, tmp_path):
    # Each key has its own spelling of the moment before 3 and 5 January. It changes, and is then deleted.
    clocks = ["", " 23:59:59", " 23:59:59.997", " 23:59:59.999999"]
    clocks += [] if engine.target == "fabric" else [" 23:59:59.9999999"]
    rows, versions = [], []
    for key, clock in enumerate(clocks):
        rows += [(key, "1", "2025-01-01", f"2025-01-02{clock}"), (key, "2", "2025-01-03", f"2025-01-04{clock}")]
        rows += [(key, "never in effect", "2025-01-03", f"2025-01-02{clock}")]
        versions += [(key, 1, jan(1), jan(3), 0, 0), (key, 2, jan(3), jan(5), 1, 1)]
    rows += [
        (7, "1", "1753-01-01", "2025-01-02 10:00:00.250"),
        (7, "never in effect", "2025-01-02 10:00:01.250", "2025-01-02 10:00:00.250"),
        (7, "2", "2025-01-02 10:00:01.250", "2025-01-03 00:00:00"),
        (7, "3", "2025-01-03 00:00:01", "2025-01-04 08:00:00"),
        (7, "4", "2025-01-04 08:00:00", "9999-12-31 23:59:59"),
        (8, "1", "2025-01-01", "2025-01-01"),
        (8, "2", "2025-01-03", None),
    ]
    versions += [
        (7, 1, LOW, jan(2, 10, 0, 1, 250000), 0, 0),
        (7, 2, jan(2, 10, 0, 1, 250000), jan(3, 0, 0, 1), 0, 0),
        (7, 3, jan(3, 0, 0, 1), jan(4, 8), 0, 0),
        (7, 4, jan(4, 8), None, 1, 0),
        (8, 1, jan(1), jan(2), 0, 1),
        (8, 2, jan(3), None, 1, 0),
    ]
    table, source = prepared(engine, tmp_path, PERIODS, rows, settings={"FirstVersionFrom": "batch"})
    engine.run(adoption(table, tmp_path, "scd2", source, *STAMPS, "--inclusive-end"))
    assert_adopted(table, versions, [(7, 4), (8, 2)])


def test_scd2_with_dates_in_a_zone_a_flag_and_a_padded_key(engine, tmp_path):
    # The clocks went back on 27 October, so that day had 25 hours.
    first, last, following = (datetime(2024, 10, day).date() for day in (1, 27, 28))
    rows = [("a", 1, first, last, False), ("a  ", 2, following, None, False)]
    rows += [("b", 1, first, last, False), ("b", None, following, None, True)]
    columns = {"id": TEXT, "price": INT, "since": Type("date"), "until": Type("date"), "gone": Type("bit")}
    table, source = prepared(engine, tmp_path, columns, rows, {"id": "char(3)", "price": "int"})
    zone = "Europe/Amsterdam" if engine.target == "spark" else "W. Europe Standard Time"
    options = ["--inclusive-end", "--deleted-flag", "gone", "--time-zone", zone]
    engine.run(adoption(table, tmp_path, "scd2", source, *STAMPS, *options))
    midnight = datetime(2024, 10, 27, 23)
    found = table.read({"price": INT, "Row_End_Date": MOMENT, "Row_Is_Deleted": INT})
    assert found == Counter([(1, midnight, 0), (2, HIGH, 0), (1, midnight, 1)])
    assert table.audit() == []
    deliver(table, [("a ", 2)])
    assert table.preview() == NO_CHANGE


def test_a_temporal_table_whose_start_is_declared_too(engine, tmp_path):
    columns = {"id": INT, "price": INT, "ValidFrom": MOMENT, "ValidTo": MOMENT}
    returned = jan(2, 0, 0, 0, 1000)
    current = [(1, 12, jan(2), HIGH + timedelta(seconds=86399)), (3, 30, returned, HIGH + timedelta(seconds=86399))]
    past = [(1, 10, jan(1), jan(2)), (1, 11, jan(2), jan(2)), (2, 20, jan(1), jan(3)), (3, 30, jan(1), jan(2))]
    table, source = prepared(engine, tmp_path, columns, current, COLUMNS | {"ValidFrom": "datetime2(6)"})
    script = adoption(table, tmp_path, "temporal", source, "--history-table", f"{source}_past")
    table.fill(f"{source}_past", {"id": INT, "ValidFrom": MOMENT, "ValidTo": MOMENT}, [])
    assert "_past has no column price" in table.refusal(script)
    table.fill(f"{source}_past", columns, past)
    engine.run(script)
    versions = [
        (1, 10, jan(1), LOW, jan(2), 0, 0),
        (1, 12, jan(2), jan(2), None, 1, 0),
        (2, 20, jan(1), LOW, jan(3), 1, 1),
        (3, 30, jan(1), LOW, jan(2), 0, 1),
        (3, 30, returned, returned, None, 1, 0),
    ]
    assert_adopted(table, versions, [(key, price, f"{start}Z") for key, price, start, _ in current])


def test_a_feed_goes_on_from_what_was_adopted(engine, tmp_path):
    rows = [(1, "10", "2025-01-01", "2025-01-02", 4), (1, "11", "2025-01-02", None, 5)]
    feed = {"settings": {"SequenceColumns": "lsn"}}
    table, source = prepared(engine, tmp_path, PERIODS | {"lsn": INT}, rows, COLUMNS | {"lsn": "int"}, **feed)
    engine.run(adoption(table, tmp_path, "scd2", source, *STAMPS))
    assert_adopted(table, [(1, 10, 4, LOW, jan(2), 0, 0), (1, 11, 5, jan(2), None, 1, 0)], [(1, 10, 4), (1, 11, 5)])
    adopted = table.versions()
    load(table, BATCH + 1, [(1, 10, 4), (1, 12, 6)])
    assert table.read({"price": INT, "Row_Is_Latest": INT}) == Counter([(10, 0), (11, 0), (12, 1)])
    assert table.audit() == []
    table.run("rollback")
    assert table.versions() == adopted
    assert "before it was a feed" in table.refusal(table.rollback_script(BATCH))


MEETING = [(9, 1, 2, 0), (9, 2, None, 0)]
# Key, start, end, and whether the row marks a delete. A number is a day of January.
UNSOUND = {
    "": [
        ([(None, 1, None, 0)], "NULL in key column id"),
        ([(1, None, 2, 0)], "since is not a date (id = 1)"),
        ([(1, 1, "soon", 0)], "until is not a valid datetime2(7): soon (id = 1)"),
        ([(1, 1, 3, 0), (1, 2, None, 0)], "two versions overlap (id = 1)"),
        ([(1, 1, None, 0), (1, 1, None, 0)], "still current, but is not the last of its key (id = 1)"),
        ([(1, 1, 2, 0), (1, 2, None, 1), (1, 3, None, 0)], "still current, but is not the last of its key (id = 1)"),
        ([(1, 3, 1, 0)], "does not end after its start (id = 1)"),
        ([(1, 1, None, 1)], "deleted before its first version (id = 1)"),
        ([(1, 1, 2, 0), (1, 2, 3, 1)], "leave out --deleted-when (id = 1)"),
        ([(1, 1, 2, 0), (1, 3, None, 0)], "give --inclusive-end"),
        ([(1, 1, "2025-01-02 23:59:59", 0), (1, 3, None, 0), *MEETING], "give --inclusive-end"),
    ],
    "--inclusive-end": [
        (MEETING, "two versions overlap (id = 9)"),
        ([(1, 1, "2025-01-02 23:59:00", 0), (1, 3, None, 0)], "starts: close such gaps in a view (id = 1)"),
    ],
}


@pytest.mark.parametrize("option", UNSOUND)
def test_unsound_periods_are_refused_by_key(engine, tmp_path, option):
    def stamp(value):
        return str(jan(value)) if isinstance(value, int) else value

    columns = PERIODS | {"gone": INT}
    table, source = prepared(engine, tmp_path, columns, [])
    script = adoption(table, tmp_path, "scd2", source, *STAMPS, "--deleted-when", "gone = 1", *option.split())
    for rows, cause in UNSOUND[option]:
        table.fill(source, columns, [(key, "1", stamp(start), stamp(end), gone) for key, start, end, gone in rows])
        assert cause in table.refusal(script)
