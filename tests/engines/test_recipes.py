"""The definitions in feeds.md and deliveries.md, taken from the pages, on rows shaped like each source's."""

from datetime import UTC, datetime

import pytest
import yaml

from harness.deploying import Warehouse
from harness.evolving import begin, deliver, load
from harness.loads.table import HIGH, LOW, MOMENT, SMALLINT, Table, usual_date
from harness.loads.types import TEXT, Type
from harness.manual import definition_in, fenced, sections

pytestmark = pytest.mark.full("spark35", "spark41", "fabric")

RECIPES = sections("feeds.md")
VERSION = {"Name": TEXT, "Row_Effective_Date": MOMENT, "Row_End_Date": MOMENT, "Row_Is_Deleted": SMALLINT}
FIRST, SECOND = "6f9619ff-8b86-d011-b42d-00c04fc964ff", "0e984725-c51c-4bf4-9960-e1c80e27aba0"


def hour(number):
    """Of a day before the first batch."""
    return datetime(2025, 2, 20, number)


def at(number):
    return f"{hour(number).isoformat()}Z"


def millis(number):
    return int(hour(number).replace(tzinfo=UTC).timestamp() * 1000)


def lsn(number):
    return f"0x0000002A{number:08X}0003"


def position(number):
    return f"0000002a:{number:08x}:0003"


def debezium(key, name, operation, number, serial=1):
    return key, name, operation, position(number * 8), position(number * 8 - 1), serial, millis(number)


def versions(table):
    return sorted(table.read(VERSION).elements())


# In each, `b` comes late, the second row is deleted, and the last delivery repeats some of the first.
IN_ORDER = [("a", LOW, hour(2), 0), ("b", hour(2), hour(3), 0), ("c", hour(3), HIGH, 0)]
DELETED = ("p", LOW, hour(4), 1)
CASES = {
    "SQL Server CDC": (
        [
            (1, "a", lsn(0x7F), 1, 2, at(1)),
            (2, "p", lsn(0x7F), 2, 2, at(1)),
            (1, "b", lsn(0x100), 1, 1, at(3)),
            (1, "c", lsn(0x100), 1, 2, at(3)),
        ],
        [(1, "a", lsn(0x80), 1, 3, at(2)), (1, "b", lsn(0x80), 1, 4, at(2)), (2, "p", lsn(0x101), 1, 1, at(4))],
        DELETED,
    ),
    "Delta's change data feed": (
        [
            (1, "a", "insert", 8, at(1)),
            (2, "p", "insert", 8, at(1)),
            (1, "c", "insert", 10, at(3)),
            (1, "b", "delete", 10, at(3)),
        ],
        [(1, "a", "update_preimage", 9, at(2)), (1, "b", "update_postimage", 9, at(2)), (2, "p", "delete", 11, at(4))],
        DELETED,
    ),
    "Debezium": (
        [
            (1, "a", "r", position(8), None, None, millis(1)),
            debezium(2, "p", "c", 1),
            debezium(1, "c", "u", 3, serial=2),
        ],
        [debezium(1, "b", "u", 2, serial=2), debezium(2, "p", "d", 4), (None,) * 7],
        DELETED,
    ),
    "Synapse Link for Dataverse": (
        [(FIRST, "a", at(1), 98, None), (SECOND, "p", at(1), 97, ""), (FIRST, "c", at(3), 100, "False")],
        [(FIRST.upper(), "b", at(2), 99, None), (SECOND, None, None, 101, "True")],
        ("p", LOW, usual_date(2), 1),
    ),
}
BATCH = ["Batch_Execution_Id", "Batch_Execution_Date"]
OWN_COLUMNS = {
    "SQL Server CDC": "__$start_lsn __$command_id __$operation Committed",
    "Delta's change data feed": "_change_type _commit_version _commit_timestamp",
    "Debezium": "op commit_lsn change_lsn event_serial_no ts_ms",
    "Synapse Link for Dataverse": "modifiedon versionnumber IsDelete",
}


def test_every_recipe_has_a_test():
    headings = list(RECIPES)
    assert headings[headings.index("Source systems") + 1 :] == ["A watermark extract", *CASES]


def play(engine, recipe, folder):
    first, late, deleted = CASES[recipe]
    folder.mkdir()
    house = Warehouse(engine, folder, Defaults={"TimeZone": "UTC"})
    definition = yaml.safe_load(*fenced(RECIPES[recipe], "yaml"))
    house.define(a=definition | {"Connection": "p"})
    house.script("_batch/create")
    house.script("p_a/create")
    for batch, rows in [(1, first), (2, late + first[:2])]:
        engine.insert((house.schema, "Batch_Execution"), BATCH, [(batch, usual_date(batch))])
        house.deliver("p_a", ["Id", "Name", *OWN_COLUMNS[recipe].split()], *rows)
        house.script("p_a/load")
    assert house.values("p_a", *VERSION) == [*IN_ORDER, deleted]


@pytest.mark.parametrize("recipe", CASES)
def test_a_log_of_changes(engine, recipe, in_flight, tmp_path):
    in_flight(lambda engine, recipe: play(engine, recipe, tmp_path / str(list(CASES).index(recipe))))


def test_a_watermark_extract(engine, tmp_path):
    names = {"crm_contacts_full": "<landing>_full", "dbo.extracts": "dbo.recipe_extracts"}
    table = Table(engine, definition_in(RECIPES["A watermark extract"], names), tmp_path)
    load(table, 1, [(1, "a", at(1)), (2, "p", at(1)), (3, "x", at(2))])
    load(table, 2, [(1, "b", at(5)), (2, "p", at(1)), (3, "y", at(2))])
    table.fill("dbo.recipe_extracts", {"Name": TEXT, "StartedAt": TEXT}, [("contacts", at(4)), ("other", at(9))])
    table.fill(table.full_landing, {"Id": TEXT, "Name": TEXT}, [("1", "a"), ("3", "y")])
    begin(table, 3)
    table.run("reconcile")
    assert versions(table) == [
        ("a", LOW, hour(5), 0),
        ("b", hour(5), HIGH, 0),
        ("p", LOW, usual_date(3), 1),
        ("x", LOW, usual_date(2), 0),
        ("y", usual_date(2), HIGH, 0),
    ]


def test_the_checks_on_a_delivery(engine, tmp_path):
    page = sections("deliveries.md")["Bad, short and stale deliveries"]
    names = {"dbo.erp_invoices": "<landing>", "dbo.control": "dbo.recipe_control"}
    table = Table(engine, definition_in(page, names), tmp_path)
    table.fill("dbo.recipe_control", {"Name": TEXT, "Sent": Type("int")}, [("invoices", 2)])
    today = datetime.now(UTC).isoformat(timespec="seconds")
    begin(table, 1)
    for check, rows in [("complete", [(1, today, 10)]), ("fresh", [(1, at(1), 10), (2, at(1), 20)])]:
        deliver(table, rows)
        assert f"the delivery check {check} is not true" in table.refusal(table.script("load"))
    deliver(table, [(1, today, 10), (2, today, "twenty")])
    table.run("load")
    assert (table.versions().total(), table.rejects().total()) == (1, 1)
