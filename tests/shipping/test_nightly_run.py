"""From end to end: init, import, build, and nights of loads under spark-submit."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from harness import toolchain
from harness.cli import histc, write_object
from harness.spark.engine import FOR_A_FEW_ROWS
from harness.spark.process import SETTINGS

pytestmark = pytest.mark.own_spark

TABLE = """CREATE TABLE [dbo].[{0}](
\t[Id] [int] IDENTITY(1,1) NOT NULL,
\t[Name] [nvarchar](50) NULL
) ON [PRIMARY]
GO
ALTER TABLE [dbo].[{0}] ADD CONSTRAINT [PK_{0}] PRIMARY KEY CLUSTERED ([Id] ASC)
GO
"""
COUNTS = ["Rows_Inserted", "Rows_Updated", "Rows_Deleted", "Rows_Reinstated"]
FIRST = [[1, "a"], [2, "b"], [3, "c"], [4, "d"]]
SECOND = [[1, "changed"], [4, "d"], [5, "e"], [6, "f"], [7, "g"]]


def play(folder, count, nights, version):
    script = "".join(TABLE.format(f"T{number:02}") for number in range(1, count + 1))
    (folder / "erp.sql").write_text(script, encoding="utf-16", newline="\r\n")
    histc(folder, "init")
    (folder / "objects/example.yaml").unlink(missing_ok=True)
    histc(folder, "import", "erp.sql", "--connection", "erp", "--out", "objects/erp")
    histc(folder, "build", "--orchestration", "runner,notebooks")
    (folder / "nights.json").write_text(json.dumps(nights))

    spark = toolchain.spark(version)
    settings = SETTINGS | FOR_A_FEW_ROWS | {"spark.driver.extraClassPath": spark.class_path}
    options = [word for setting in settings.items() for word in ("--conf", "=".join(setting))]
    command = [spark.python.with_name("spark-submit"), *options, Path(__file__).with_name("nights.py")]
    done = subprocess.run(command, cwd=folder, env=spark.env, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    seen = json.loads((folder / "seen.json").read_text())
    seen["Load_Execution"].sort(key=lambda row: row["End_Date"])
    assert all(row["Start_Date"] <= row["End_Date"] for row in seen["Load_Execution"])
    return seen, done.stdout


def log(seen, table):
    rows = (row for row in seen["Load_Execution"] if row["Table_Name"] == table)
    return [(row["Batch_Execution_Id"], row["Status"], *(row[name] for name in COUNTS)) for row in rows]


@pytest.mark.parametrize("count", [3, pytest.param(20, marks=pytest.mark.full)])
def test_one_table_fails_in_the_second_batch_and_is_rerun_alone(tmp_path, count):
    tables = [f"erp_T{number:02}" for number in range(1, count + 1)]
    (tmp_path / "objects").mkdir()
    write_object(tmp_path / "objects", "erp_old")
    old = tmp_path / "objects/erp_old.yaml"
    old.write_text(old.read_text().replace(": int", ": datetime").replace("varchar(20)", "date"))
    nights = [
        {"deliver": dict.fromkeys(tables, FIRST) | {"erp_old": [["1753-01-01", "0001-01-01"]]}},
        {"deliver": dict.fromkeys(tables, SECOND) | {"erp_T02": [[1, "a"], [1, "b"]]}},
        {"deliver": {"erp_T02": SECOND}, "arguments": ["--tables", "erp_T02", "--batch-id", "2"]},
        {"deliver": {"erp_T03": [*SECOND, [8, "h"]]}, "arguments": ["--tables", "erp_T03"], "killed": True},
        {"arguments": ["--tables", "erp_T03"]},
        {"arguments": ["--tables", "erp_T01", "--maintain"]},
    ]
    seen, printed = play(tmp_path, count, nights, "3.5")

    assert seen["errors"] == [None, "histc: batch 2 did not load erp_T02 (failed)", None, "killed", None, None]
    first, second = (1, "succeeded", 4, 0, 0, 0), (2, "succeeded", 3, 1, 2, 0)
    for table in tables:
        failure = [(2, "failed", None, None, None, None)] if table == "erp_T02" else []
        found = [(3, "succeeded", 1, 0, 0, 0), (4, "succeeded", 0, 0, 0, 0)] if table == "erp_T03" else []
        assert log(seen, table) == [first, *failure, second, *found]
    message, note = (row["Message"] for row in seen["Load_Execution"] if row["Message"])
    assert note.startswith("found in history")
    assert re.search(r"his.erp_T01: [2-9] files, now 1\n", printed) and "his.Load_Execution: " in printed
    assert message.startswith("histc: his.erp_T02: ") and "delivered twice" in message and message.endswith("(Id = 1)")
    assert log(seen, "erp_old") == [(1, "succeeded", 1, 0, 0, 0), (2, "succeeded", 0, 0, 0, 0)]
    assert f"[{count + 1}/{count + 1}] " in printed and "3 inserted, 1 updated, 2 deleted, 0 reinstated" in printed
    assert len(seen["erp_T01"]) == 8


@pytest.mark.full
def test_the_batch_is_pinned_and_the_counts_are_this_runs_own(tmp_path):
    returned, alone = [*SECOND, [2, "back"]], ["--tables", "erp_T01"]
    (tmp_path / "objects").mkdir()
    write_object(tmp_path / "objects", "erp_reader", reads="erp_T01")
    nights = [
        {"deliver": {"erp_T01": FIRST}, "arguments": alone},
        {"deliver": {"erp_T01": SECOND}, "arguments": alone, "rival": True},
        {"deliver": {"erp_T01": returned}, "notebook": {"tables": "erp_t01", "parallel": "1"}},
        {"deliver": {"erp_T01": [*returned, [8, "h"]]}, "notebook": {"tables": "erp_T01", "batch_id": "5"}},
        {"arguments": [*alone, "--batch-id", "5"]},
        {"deliver": {"erp_T01": [*returned, [8, "h"], [9, None], [9, None]]}, "arguments": [*alone, "--batch-id", "5"]},
        {"arguments": ["--tables", "erp_reader", "--batch-id", "5"]},
        {"begins": 3},
    ]
    seen, printed = play(tmp_path, 1, nights, "4.1")

    # Batches 2 and 4 are the rival's.
    assert log(seen, "erp_T01") == [
        (1, "succeeded", 4, 0, 0, 0),
        (3, "succeeded", 3, 1, 2, 0),
        (5, "succeeded", 0, 0, 0, 1),
        (5, "succeeded", 1, 0, 0, 0),
        (5, "succeeded", 0, 0, 0, 0),
        (5, "failed", None, None, None, None),
    ]
    assert {row["Inserted_Batch_Execution_Id"] for row in seen["erp_T01"]} == {1, 3, 5}
    message = seen["Load_Execution"][-2]["Message"]
    assert message.startswith("histc: his.erp_T01: ") and message.endswith(")")
    assert log(seen, "erp_reader") == [(5, "skipped", None, None, None, None)]
    assert seen["begun"] == [6, 7, 8] and "trying again after a write conflict" in printed
