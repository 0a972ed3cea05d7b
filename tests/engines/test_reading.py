"""The queries of reading.md, taken from the page, on the histories of simulated sources."""

import re
from collections import Counter
from datetime import datetime, timedelta

import pytest
import yaml

from harness.cli import histc
from harness.deploying import Warehouse, described
from harness.engines import SPARKS
from harness.manual import fenced, sections
from harness.simulation.kinds import KINDS
from harness.simulation.operators import NAME, ByRuns, ByScripts
from harness.simulation.simulation import state_at
from harness.simulation.source import KEYS, midnight

PAGE = sections("reading.md")
COLUMNS = {
    "customers": "t.id AS CustomerId, t.v AS City, t.customer AS RegionId",
    "regions": "t.id AS RegionId, t.v AS Manager",
}
DAYS = 5
GUID = "11111111-1111-1111-1111-111111111111"
TIMES = [midnight(0) + timedelta(minutes=minute) for minute in range(1380, DAYS * 1440, 170)]


class Reader:
    def __init__(self, engine, **simulations):
        self.engine, self.schemas = engine, {name: own.operator.warehouse.schema for name, own in simulations.items()}

    def blocks(self, section):
        def table(found):
            columns = "t.id AS CustomerId" if found[2] == "_column_changes" else COLUMNS[found[1]]
            return f"(SELECT t.*, {columns} FROM {self.schemas[found[1]]}.{NAME}{found[2]} AS t)"

        other = "-- T-SQL" if self.engine.target == "spark" else "-- Spark"
        for block in (each for each in fenced(PAGE[section], "sql") if not each.startswith(other)):
            block = re.sub(r"his\.erp_(customers|regions)(\w*)", table, block).replace("erp_customers", NAME)
            block = re.sub(r"\b(his|mart|dbo)\.", f"{self.schemas['customers']}.", block)
            # Fabric tells the page's column from the simulated one by its letter case.
            block = block.replace("c.Name", "c.name")
            # The tests' Spark sessions are not in UTC.
            yield re.sub(r"'(2025-..-..)'", r"TIMESTAMP '\1 00:00:00Z'", block) if other == "-- T-SQL" else block

    def run(self, sql):
        """On T-SQL without the gates, which are for histc's own scripts."""
        return getattr(self.engine, "execute", self.engine.run)(sql)

    def rows(self, section, at=0, batch_id=42):
        return Counter(self.run(list(self.blocks(section))[at].replace("= 42", f"= {batch_id}"))[-1].rows)


def played(engine, kind, seed, folder):
    simulation = KINDS[kind](seed, ByScripts(engine, folder), DAYS)
    simulation.may_erase = False
    simulation.play()
    simulation.operator.warehouse.script(f"{NAME}/views")
    return simulation


def source_at(simulation, time):
    """What the source held when the last snapshot before that time was taken."""
    return {
        row["id"]: row for row in simulation.seen.get(max([midnight(0), *filter(time.__ge__, simulation.seen)]), [])
    }


def cities(rows):
    return Counter((key, row["v"]) for key, row in rows.items())


def seeds():
    yield pytest.param(1, marks=pytest.mark.full("tsql", "fabric", *SPARKS))
    yield from (pytest.param(seed, marks=pytest.mark.engines("duckdb")) for seed in range(2, 4))


@pytest.mark.parametrize("seed", list(seeds()))
def test_on_snapshots(engine, seed, tmp_path):
    customers = played(engine, "snapshots", seed, tmp_path / "customers")
    regions = played(engine, "snapshots", seed + 100, tmp_path / "regions")
    reader = Reader(engine, customers=customers, regions=regions)
    assert reader.rows("What is true now") == cities(source_at(customers, datetime.max))
    on_the_date = cities(source_at(customers, midnight(2)))
    assert reader.rows("What was true on a date") == reader.rows("What we believed then") == on_the_date

    invoices = [(key, time) for key in range(1, KEYS + 1) for time in TIMES[::3]]
    names, moment = (
        ["InvoiceId", "CustomerId", "InvoiceDate"],
        "datetime2(6)" if engine.target != "spark" else "timestamp",
    )
    types = list(zip(names, ["int", "int", "timestamp" if engine.name == "duckdb" else moment], strict=True))
    engine.replace_table(
        (reader.schemas["customers"], "invoices"), types, [(n, *row) for n, row in enumerate(invoices)]
    )
    joined = [(n, source_at(customers, time).get(key, {}).get("v")) for n, (key, time) in enumerate(invoices)]
    assert reader.rows("Facts as of their date") == Counter(joined)

    dimension = list(reader.rows("A dimension over two histories").elements())
    for time in TIMES:
        managers = {key: row["v"] for key, row in source_at(regions, time).items()}
        real = [(key, row["v"], managers.get(row["customer"])) for key, row in source_at(customers, time).items()]
        assert Counter(row[:3] for row in dimension if row[3] <= time < row[4]) == Counter(real), time

    for batch in customers.operator.warehouse.rows("Batch_Execution"):
        date, batch_id = batch["Batch_Execution_Date"], batch["Batch_Execution_Id"]
        old, new = source_at(customers, date - timedelta(seconds=1)), source_at(customers, date)
        changes = dict(reader.rows("What changed last night", 0, batch_id).elements())
        assert {key for key, change in changes.items() if change == "delete"} == old.keys() - new.keys()
        assert {key for key, change in changes.items() if change in ("insert", "reinstate")} == new.keys() - old.keys()
        values = reader.rows("What changed last night", 1, batch_id).elements()
        moved = [
            (key, old[key]["v"], new[key]["v"]) for key in old.keys() & new.keys() if old[key]["v"] != new[key]["v"]
        ]
        assert sorted(moved) == sorted((key, was, now) for key, name, was, now in values if name == "v" and key in old)


@pytest.mark.parametrize("seed", list(seeds()))
def test_on_a_feed(engine, seed, tmp_path):
    simulation = KINDS["sqlserver-cdc"](seed, ByScripts(engine, tmp_path / "p"), DAYS)
    reader, night, believed = Reader(engine, customers=simulation), simulation.night, []

    def night_and_question(day):
        night(day)
        believed.append(reader.rows("What was true on a date"))

    simulation.night, simulation.may_erase = night_and_question, False
    simulation.play()
    simulation.operator.warehouse.script(f"{NAME}/views")
    place = list(simulation.types).index("v")
    for section, time in [("What is true now", datetime.max), ("What was true on a date", midnight(2))]:
        real = {key: state_at(states, time) for key, states in simulation.truth().items()}
        assert reader.rows(section) == Counter((key, row[place]) for key, row in real.items() if row)
    assert reader.rows("What we believed then") == believed[2]


@pytest.mark.warehouse
@pytest.mark.full("fabric", *SPARKS)
@pytest.mark.parametrize(("kind", "seed"), [("snapshots", 3), pytest.param("delta-cdf", 5, marks=pytest.mark.full)])
def test_the_incremental_copy_stays_equal_to_history(engine, kind, seed, tmp_path):
    simulation = KINDS[kind](seed, ByRuns(engine, tmp_path / "p"), DAYS)
    reader, warehouse = Reader(engine, customers=simulation), simulation.operator.warehouse
    create, refresh = reader.blocks("An incremental copy")
    if not simulation.is_feed:
        refresh = re.sub(r"  -- Only a feed.*?(?=^\))", "", refresh, flags=re.DOTALL | re.MULTILINE)
    simulation.deploy()
    reader.run(create)

    def copy():
        reader.run(refresh)
        copied = warehouse.values("customers", "CustomerId", "Name", "City", "Valid_From", "Valid_To")
        assert copied == warehouse.values(NAME, "id", "name", "v", "Row_Effective_Date", "Row_End_Date")

    simulation.after_run = copy
    simulation.play()
    simulation.erase()
    simulation.roll_back()
    assert {"succeeded", "rolled back", "erased"} <= {
        status for (status,) in warehouse.values("customers_loads", "Status")
    }


@pytest.mark.engines("fabric")
def test_the_views_for_a_lakehouses_sql_endpoint_read_its_history(engine, tmp_path):
    lakehouse = {"Name": "Bronze", "Id": GUID, "WorkspaceId": GUID}
    house = Warehouse(engine, tmp_path, Scripts="all", BatchTable="batch_execution")
    house.define(a=described({"id": "int", "v": "varchar(9)"}))
    for script in ("_batch/create", "p_a/create"):
        house.script(script)
    for value in "ab":
        house.deliver("p_a", ["id", "v"], (1, value))
        house.script("_batch/begin")
        house.script("p_a/load")
    (tmp_path / "histc.yaml").write_text(
        yaml.dump(house.project | {"Lakehouse": lakehouse, "Orchestration": "notebooks"})
    )
    histc(tmp_path, "build", "--target=spark", "--out=lake")
    engine.run((tmp_path / "lake/spark/p_a/endpoint_views.sql").read_text())
    assert house.values("p_a_column_changes", "id", "Column_Name", "Old_Value", "New_Value") == [(1, "v", "a", "b")]


@pytest.mark.engines(*SPARKS)
@pytest.mark.full
def test_a_description_becomes_a_comment_and_follows_a_deployment(engine, tmp_path):
    house = Warehouse(engine, tmp_path)
    for text in ("It's the first; ${x}", "Another"):
        house.define(a=described({"id": "int", "v": {"SourceDataType": "int", "Description": text}}, Description=text))
        house.deploy()
        found = {
            name: (kind, comment)
            for name, kind, comment in engine.run(f"DESCRIBE EXTENDED {house.schema}.p_a;")[0].rows
        }
        assert found["v"][1] == found["Comment"][0] == text
