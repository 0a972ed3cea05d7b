"""Filters select the same rows on every engine, whichever dialect they are written in."""

from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

from harness.engine import EngineError
from harness.loads.definition import Column, Definition
from harness.loads.table import Batch, Table, usual_date
from harness.loads.types import TEXT, Type
from harness.spark import Session, SparkEngine

pytestmark = [pytest.mark.full("fabric", "spark41")]

INT = Type("int")

CASES = yaml.safe_load(Path(__file__).with_name("filter_translations.yaml").read_text())
SAMPLE = CASES["sample"]


def conditions(dialect):
    return (CASES["both"] + CASES[dialect]).splitlines()


def load(table, batch, columns, rows):
    table.fill(table.landing, dict.fromkeys(columns, TEXT), rows)
    table.begin(Batch(batch, usual_date(batch)))
    table.run("load")


def live_keys(table):
    rows = table.engine.rows(table.history).dicts()
    return sorted(row["n"] for row in rows if row["Row_Is_Latest"] and not row["Row_Is_Deleted"])


def translated(engine, dialect, folder):
    """The conditions that kept their row. One load judges them all: row n is put to condition n."""
    cases = [*conditions(dialect), "i = 8"]
    source_filter = "\nOR ".join(f"(n = {n} AND {case})" for n, case in enumerate(cases))
    columns = [Column("n", INT, is_key=True), *(Column(name, Type(kind)) for name, (kind, _) in SAMPLE.items())]
    table = Table(engine, Definition(columns, {"SourceFilterQuery": source_filter}, {"FilterDialect": dialect}), folder)
    sample = [value for _, value in SAMPLE.values()]
    load(table, 1, ["n", *SAMPLE], [(str(n), *sample) for n in range(len(cases))])
    return [cases[n] for n in live_keys(table)]


@pytest.mark.parametrize("dialect", ["tsql", "spark"])
def test_each_translation_keeps_its_meaning(engine, dialect, tmp_path):
    if isinstance(engine, SparkEngine):
        # The sample's timestamps are in UTC, and Spark takes their days in the session's zone.
        engine = engine.using(Session(engine.session.ansi))
    kept = translated(engine, dialect, tmp_path)
    assert [case for case in conditions(dialect) if case not in kept] == []
    assert "i = 8" not in kept


OTHER = {
    "k": ("int", [10, 9, None], ["10.0", " 9", ""]),
    "amount": ("decimal(9,2)", [Decimal("10.50"), Decimal("9.00"), None], ["10.5", "9", " "]),
    "ratio": ("float", [10.0, 0.1, None], ["1e1", "0.1", ""]),
    "yes": ("bit", [True, False, None], ["true", "0", ""]),
    "d": ("date", [date(2025, 1, 31), date(2024, 2, 1), None], ["2025-01-31T00:00:00", "2024-02-01", ""]),
    "ts": (
        "datetime2(3)",
        [datetime(2025, 1, 9), datetime(2025, 1, 1), None],
        ["2025-01-09", "2025-01-01T00:00:00Z", ""],
    ),
}
ON_OTHER = [
    "MAX(k) = 10 AND MIN(k) = 9",
    "MAX(amount) = 10.5 AND SUM(amount) = 19.5",
    "MAX(ratio) = 10 AND MIN(ratio) = 0.1",
    "COUNT(yes) = 2 AND SUM(CAST(yes AS int)) = 1",
    "MIN(d) = '2024-02-01' AND MAX(d) = '2025-01-31'",
    "COUNT(ts) = 2 AND MAX(ts) > '2025-01-08' AND MIN(ts) > '2024-12-31'",
]


class WithNeighbours(Definition):
    """Its project has two more objects of the columns in OTHER, `typed` and `text`."""

    def write(self, folder, name, batch_table):
        super().write(folder, name, batch_table)
        columns = [{"SourceColumn": column, "SourceDataType": kind} for column, (kind, *_) in OTHER.items()]
        for other in ["typed", "text"]:
            document = {"Connection": "neighbour", "SourceTable": other, "KeepHistory": False, "Columns": columns}
            (folder / f"{other}.yaml").write_text(yaml.dump(document))


def test_another_landing_table_reads_the_same_typed_or_as_text(engine, tmp_path):
    holds = " AND ".join(ON_OTHER)
    query = " UNION ALL ".join(
        f"SELECT {n} AS n FROM dbo.neighbour_{other} HAVING {holds}" for n, other in enumerate(["typed", "text"])
    )
    table = Table(engine, WithNeighbours([Column("n", INT, is_key=True)], {"SourceFilterQuery": query}), tmp_path)
    kinds, typed, text = zip(*OTHER.values(), strict=True)
    table.fill("dbo.neighbour_typed", dict(zip(OTHER, map(Type, kinds), strict=True)), zip(*typed, strict=True))
    table.fill("dbo.neighbour_text", dict.fromkeys(OTHER, TEXT), zip(*text, strict=True))
    load(table, 1, ["n"], [("0",), ("1",), ("2",)])
    assert live_keys(table) == [0, 1]


def test_a_scope_can_return_every_column_of_history(engine, tmp_path):
    scope = "WITH Latest AS (SELECT TOP 1 YR FROM <history> ORDER BY yr DESC) SELECT H.* FROM <history> h, latest L"
    columns = [Column("n", INT, is_key=True), Column("yr", INT)]
    table = Table(engine, Definition(columns, {"BronzeDeleteFilterQuery": scope + " WHERE l.yr = h.yr"}), tmp_path)
    load(table, 1, ["n", "yr"], [("1", "2024"), ("2", "2025"), ("3", "2025")])
    load(table, 2, ["n", "yr"], [("3", "2025")])
    assert live_keys(table) == [1, 3]


@pytest.mark.parametrize(
    ("source_filter", "missing"),
    [
        ("n NOT IN (SELECT n FROM dbo.erased_<name>)", "n"),
        ("n NOT IN (SELECT n FROM dbo.erased_<name> a CROSS JOIN dbo.erased_<name> b)", "n"),
        ("n NOT IN (WITH e AS (SELECT n FROM dbo.erased_<name> a, dbo.erased_<name> b) SELECT n FROM e)", "n"),
        ("NOT EXISTS (SELECT 1 FROM dbo.erased_<name> WHERE [User] <> 'x')", "User"),
    ],
)
def test_a_column_that_an_outside_table_lacks_is_an_error(engine, source_filter, missing, tmp_path):
    table = Table(engine, Definition([Column("n", INT, is_key=True)], {"SourceFilterQuery": source_filter}), tmp_path)
    table.fill(table.named("dbo.erased_<name>"), {"person": INT}, [(9,)])
    with pytest.raises(
        EngineError, match=rf"(?is)(UNRESOLVED_COLUMN|Invalid column name).*\b{missing}\b|Binder Error: Referenced"
    ):
        load(table, 1, ["n"], [("1",)])
