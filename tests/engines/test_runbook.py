"""The runbook's commands, SQL and YAML, taken from the page and run as it says."""

import re
import shlex
from dataclasses import replace
from datetime import datetime

import pytest
import yaml

from harness.deploying import described
from harness.engines import CLASSIC_SPARKS
from harness.evolving import NO_CHANGE, adoption, begin, defined, deliver, load
from harness.loads.definition import Column
from harness.loads.table import BIGINT, HIGH, MOMENT, Table
from harness.loads.types import TEXT, Type
from harness.manual import fenced, sections
from harness.runs import Runs

pytestmark = [pytest.mark.warehouse, pytest.mark.full("fabric", *CLASSIC_SPARKS, "connect")]
# A real server's engine does not keep what PRINT says.
EVERY_RUN = pytest.mark.engines(*CLASSIC_SPARKS, "connect", "tsql", "fabric")

SECTIONS = sections("runbook.md")
INVOICES = {"InvoiceId": "int", "Period": "int", "Amount": "decimal(18,2)"}
BATCH = 42
FEED = {"SequenceColumns": "Changed", "EffectiveDateColumn": "Changed", "MaxRejectedRows": 1}
VERSION = {"InvoiceId": BIGINT, "Inserted_Batch_Execution_Id": BIGINT, "Updated_Batch_Execution_Id": BIGINT}


def create(engine, folder, definition):
    """With a batch table that can be updated, and views."""
    table = Table(engine, definition, folder, batch_table=f"his.batches_{folder.name}")
    table.run("_batch/create")
    table.run("views")
    return table


def blocks(table, section, language):
    """Those for this engine, with the test's own tables in place of the page's."""
    other = "-- T-SQL" if table.engine.target == "spark" else "-- Spark"
    found = fenced(SECTIONS[section], language)
    own = (re.sub("erp_invoices|erp_customers", table.name, each) for each in found if not each.startswith(other))
    return list(own)


def run(table, sql):
    """On T-SQL without the gates, which are for histc's own scripts."""
    return getattr(table.engine, "execute", table.engine.run)(sql)


class Nights(Runs):
    """The page's two tables, whose next batch is the one before the page's."""

    def define_both(self, invoices=None, customers=None):
        columns = {"CustomerId": "int", "Name": "varchar(9)", "Address": "varchar(9)"}
        self.start(
            invoices=described(INVOICES, Connection="erp", **invoices or {}),
            customers=described(columns, Connection="erp", **customers or {}),
        )

    def first_night(self):
        self.define_both()
        first = [(BATCH - 2, datetime(2025, 1, 1))]
        self.engine.insert((self.schema, "Batch_Execution"), ["Batch_Execution_Id", "Batch_Execution_Date"], first)
        self.land(*((number, 1, 10) for number in range(12)))
        self.deliver("erp_customers", ["CustomerId", "Name", "Address"], (7, "Ada", "Mill Lane"), (8, "Bo", "Quay"))
        assert not self.run(batch_date="2025-01-30").error

    def land(self, *rows):
        self.deliver("erp_invoices", list(INVOICES), *rows)

    def ask(self, section):
        query = fenced(SECTIONS[section], "sql")[0].replace("his.", f"{self.schema}.")
        return sorted(getattr(self.engine, "execute", self.engine.run)(query)[0].rows)

    def commands(self, section):
        """Each as the options of a run."""
        if self.engine.target == "spark":
            for line in re.findall(r"run\.py (.*)", "".join(fenced(SECTIONS[section], "sh"))):
                options = [shlex.split(option) for option in line.split("--")[1:]]
                yield {name.replace("-", "_"): value[0] if value else True for name, *value in options}
        else:
            for line in re.findall(r"load_all (.*);", SECTIONS[section]):
                pairs = re.findall(r"@(\w+) = ('.*?'|\d+)", line)
                yield {re.sub("(?<=.)([A-Z])", r"_\1", name).lower(): yaml.safe_load(value) for name, value in pairs}

    def versions(self):
        return self.values(
            "erp_invoices", "InvoiceId", "Amount", "Row_Effective_Date", "Row_End_Date", "Row_Is_Deleted"
        )


@pytest.fixture
def nights(engine, tmp_path):
    nights = Nights(engine, tmp_path, Scripts="all")
    nights.first_night()
    return nights


@EVERY_RUN
def test_a_refused_night(nights):
    nights.land(*((number, 1, "10,5") for number in range(12)))
    refused = nights.run()
    assert "did not load erp_invoices" in refused.error and "nothing new came for erp_customers" in refused.text
    ((name, status, message),) = nights.ask("A refused night")
    assert (name, status) == ("erp_invoices", "failed") and "[invalid-number]" in message
    statuses = [(*row[:3], *row[4:]) for row in nights.ask("Did everything arrive")]
    assert statuses[0] == ("erp_customers", "succeeded", 0, 2, 2) and statuses[1][:3] == ("erp_invoices", "failed", 1)

    nights.land((0, 1, "10.5"))
    (again,) = nights.commands("A refused night")
    refused = nights.run(**again)
    assert "[too-many-deletes]" in refused.text and re.search(
        "allow-deletes erp_inv|AllowDeletes = 'erp_inv", refused.text
    )
    preview, allow = nights.commands("A mass delete that is right")
    assert re.search(r"11 to delete|delete 11", nights.succeed(**preview))
    nights.succeed(**allow)
    assert nights.values("erp_invoices_current", "InvoiceId", "Amount") == [(0, 10.5)]
    loads = [row for row in nights.values("Load_Execution", "Table_Name", "Batch_Execution_Id") if row[1] == BATCH]
    assert loads == [("erp_customers", BATCH), *[("erp_invoices", BATCH)] * 3]


@EVERY_RUN
def test_a_bad_night(nights):
    before = nights.versions()
    nights.land(*((number, 1, 99) for number in range(10)))
    nights.succeed()
    assert nights.ask("A bad night") == [("delete", 2), ("update", 10)]
    assert "nothing was rolled back" in nights.run(rollback=BATCH - 1).error
    assert len(nights.rows("erp_customers")) == 2
    undo, again, audit = nights.commands("A bad night")
    nights.succeed(**undo)
    assert nights.versions() == before
    assert [row[1] for row in nights.ask("Did everything arrive")] == ["rolled back"] * 2
    nights.land(*((number, 1, 10 + (number == 3)) for number in range(12)))
    nights.succeed(**again)
    nights.succeed(**audit)
    assert nights.ask("A bad night") == [("update", 1)]


@EVERY_RUN
def test_a_backlog(nights):
    (replay,) = nights.commands("A backlog")
    nights.land(*((number, 1, 10 + (number == 0)) for number in range(12)))
    nights.succeed(**replay)
    nights.define_both(invoices=yaml.safe_load(*fenced(SECTIONS["A backlog"], "yaml")))
    files = [(n, 1, 10 + day * (n == 0), f"2025-02-0{day}") for day in (4, 2, 3) for n in range(12 - (day > 2))]
    nights.deliver("erp_invoices", [*INVOICES, "FileDate"], *files)
    nights.succeed()
    ends = [datetime(2025, 1, 30), datetime(2025, 1, 31, 22), *(datetime(2025, 2, day) for day in (2, 3, 4)), HIGH]
    assert [(row[1], row[3]) for row in nights.versions() if row[0] == 0] == list(
        zip(range(10, 15), ends[1:], strict=True)
    )
    assert [row[3:] for row in nights.versions() if row[0] == 11] == [(datetime(2025, 2, 3), 1)]
    assert "nothing new came for erp_customers, erp_invoices" in nights.succeed()


@EVERY_RUN
def test_erasing_a_person(nights):
    nights.define_both(customers=yaml.safe_load(*fenced(SECTIONS["Erasing a person"], "yaml")))
    (erase,) = nights.commands("Erasing a person")
    nights.succeed(**erase)
    nights.succeed()
    assert nights.values("erp_customers", "CustomerId", "Name", "Address") == [(7, None, None), (8, "Bo", "Quay")]


@pytest.mark.full("fabric")
def test_rows_of_a_snapshot_were_rejected(engine, tmp_path):
    table = Table(engine, defined(INVOICES, settings={"MaxRejectedRows": 5}), tmp_path)
    load(table, BATCH - 1, [(1, 1, 10), (2, 1, 20)])
    load(table, BATCH, [(1, 1, "11,5"), (2, 1, 21)])
    (query,) = blocks(table, "Rows were rejected", "sql")
    assert run(table, query)[0].rows == [("InvoiceId = 1", "Amount is not a valid decimal(18,2): 11,5", "11,5")]
    assert table.read(VERSION) == {(1, BATCH - 1, 0): 1, (2, BATCH - 1, BATCH): 1, (2, BATCH, 0): 1}
    table.run("rollback")
    deliver(table, [(1, 1, "11.5"), (2, 1, 21)])
    table.run("load")
    assert table.read(VERSION).keys() == {(key, *by) for key in (1, 2) for by in [(BATCH - 1, BATCH), (BATCH, 0)]}
    assert not table.rejects()


@pytest.mark.full
def test_events_were_rejected(engine, tmp_path):
    table = Table(engine, defined(INVOICES | {"Changed": "date"}, settings=FEED), tmp_path)
    load(table, BATCH, [(1, 1, 10, "2025-01-01"), (1, 1, "11,0", "2025-01-02"), (1, 1, 12, "2025-01-03")])
    assert [row[2] for row in run(table, *blocks(table, "Rows were rejected", "sql"))[0].rows] == ["11,0"]
    load(table, BATCH + 1, [(1, 1, 11, "2025-01-02")])
    ends = table.read({"Amount": Type("int"), "Row_End_Date": MOMENT})
    assert sorted(ends) == [(10, datetime(2025, 1, 2)), (11, datetime(2025, 1, 3)), (12, HIGH)]


def test_a_renamed_column(engine, tmp_path):
    table = create(engine, tmp_path, defined(INVOICES))
    load(table, BATCH, [(1, 1, 10)])
    (column,) = yaml.safe_load(*blocks(table, "A new or renamed column", "yaml"))["Columns"]
    renamed = Column(column.pop("SourceColumn"), Type(column.pop("SourceDataType")), options=column)
    table.define(replace(table.definition, columns=[*table.definition.columns[:2], renamed]))
    assert not table.write_migration()
    deliver(table, [(1, 1, 10)])
    assert table.preview() == NO_CHANGE


def test_the_cutover(engine, tmp_path):
    table = Table(engine, defined(INVOICES), tmp_path)
    old = dict.fromkeys(INVOICES, TEXT) | {"SYSTEMSTATETIMESTAMP": BIGINT}
    columns = [(name, kind.landing(engine.target)) for name, kind in old.items()]
    in_delta = engine.using(replace(engine.session, stock=True)) if engine.target == "spark" else engine
    in_delta.replace_table(table.history, columns, [("1", "1", "10", 20250101120000)])
    run(table, *blocks(table, "The cutover", "sql"))
    table.run("create")
    begin(table, BATCH)
    engine.run(adoption(table, tmp_path, "easyfabric", f"his.{table.name}_old"))
    deliver(table, [(1, 1, 10)])
    assert table.preview() == NO_CHANGE


def test_a_stray_row(engine, tmp_path):
    section = "A stray row that pulls a period into scope"
    scope = {"BronzeDeleteFilterQuery": "SELECT Period FROM <landing>"}
    table = create(engine, tmp_path, defined(INVOICES, settings=scope))
    load(table, BATCH - 1, [(1, 202501, 10), (2, 202501, 20), (3, 202502, 30), (4, 202502, 40)])
    load(table, BATCH, [(3, 202502, 30), (5, 202501, 50)])
    (query,) = blocks(table, section, "sql")
    assert dict(run(table, query)[0].rows) == {202501: 2, 202502: 1}
    table.run("rollback")
    table.define(defined(INVOICES, settings=yaml.safe_load(*blocks(table, section, "yaml"))["HistorySettings"]))
    table.run("load")
    assert table.read({"InvoiceId": Type("int")}, "_current") == {(1,): 1, (2,): 1, (3,): 1, (5,): 1}


@pytest.mark.engines(*CLASSIC_SPARKS)
def test_tidying_up(engine, tmp_path):
    table = Table(engine, defined({"CustomerId": "int", "Name": "nvarchar(50)"}), tmp_path)
    load(table, BATCH, [(7, "Ada"), (8, "Bo")])
    before = table.versions()
    run(table, *blocks(table, "OPTIMIZE and VACUUM", "sql"))
    assert table.versions() == before
