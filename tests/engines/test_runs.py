"""Feeds, rejects and full loads in a whole run, by the runner or the procedures."""

import re

import pytest

from harness.deploying import Warehouse, described, runner_of
from harness.engines import CLASSIC_SPARKS
from harness.runs import run_all
from harness.spark.runner import RunnerSession

pytestmark = [pytest.mark.full(*CLASSIC_SPARKS, "fabric"), pytest.mark.engines(*CLASSIC_SPARKS, "tsql", "fabric")]

COUNTS = ["Rows_Inserted", "Rows_Updated", "Rows_Deleted", "Rows_Reinstated", "Rows_Rejected"]
ROW = {"Id": "int", "Amount": "int"}
EVENT = ROW | {"Changed": "date", "Gone": "bit"}
FEED = {"SequenceColumns": "Changed", "EffectiveDateColumn": "Changed", "DeletedWhen": "Gone = 1"}


class Nightly(Warehouse):
    def run(self, **options):
        lines = run_all(self.engine, self.output, self.schema, **options)
        return [line.replace(f"{self.schema}.", "") for line in lines]

    def events(self, *events):
        """Each is a key, an amount or None for a delete, and a day."""
        rows = [(key, amount, f"2025-01-{day:02}", int(amount is None)) for key, amount, day in events]
        self.deliver("p_feed", list(EVENT), *rows)

    def log(self, table):
        rows = self.engine.rows((self.schema, "Load_Execution")).dicts()
        rows = sorted((row for row in rows if row["Table_Name"] == table), key=lambda row: row["End_Date"])
        return [(row["Batch_Execution_Id"], row["Status"], *(row[name] for name in COUNTS)) for row in rows]


@pytest.fixture
def nightly(engine, tmp_path):
    return Nightly(engine, tmp_path)


def test_a_feed_is_counted_as_its_changes_view_shows_it(nightly):
    settings = FEED | {"MaxRejectedRows": 1, "FullAsOfQuery": "SELECT '2025-01-20'"}
    nightly.define(feed=described(EVENT, HistorySettings=settings, FullLandingTable="everything"))
    nightly.deliver("everything", ["Id", "Amount", "Gone"], (1, 12, 0), (2, 23, 0), (4, 40, 0))
    nightly.events((1, 10, 1), (1, 11, 3), (1, None, 5), (1, 12, 7), (2, 20, 1), (2, 21, 9), (3, 30, 1))
    assert nightly.run() == []
    nightly.events((2, 22, 4), (2, 21, 9), (3, "x", 2))
    rejected, advice = nightly.run()
    assert rejected == "p_feed rejected 1 row: Amount is not a valid int: x (Id = 3)"
    assert "p_feed_rejects where Batch_Execution_Id = 2. History lacks these events" in advice
    nightly.events((2, 22, 4))
    assert nightly.run(full=True) == []
    assert nightly.log("p_feed") == [
        (1, "succeeded", 3, 2, 1, 1, 0),
        (2, "succeeded", 0, 1, 0, 0, 1),
        (3, "succeeded", 0, 0, 0, 0, 0),
        (3, "succeeded", 1, 1, 1, 0, 0),
    ]


def test_the_last_lines_lead_from_a_refusal_to_a_loaded_table(nightly):
    settings = {"MaxRejectedRows": 2, "AllowEmptyDelivery": False}
    part = described(ROW, HistorySettings={"BronzeSkipDelete": True}, FullLandingTable="everything")
    nightly.define(part=part, whole=described(ROW, HistorySettings=settings))
    nightly.deliver("everything", list(ROW), (1, "x"))
    nightly.deliver("p_part", list(ROW), (1, 10), (2, 20))
    nightly.deliver("p_whole", list(ROW), (1, 10), (2, 20), (2, 21))
    rejected, advice = nightly.run()
    assert rejected == "p_whole rejected 2 rows, such as: a key is delivered twice (Id = 2)"
    assert "History is unchanged for these keys" in advice

    nightly.deliver("p_whole", list(ROW))
    bad, mend, empty, land, error = nightly.run(full=True)
    assert bad.startswith("p_part failed: histc: p_part: [invalid-number] Amount is not a valid int")
    assert re.search(r"rejects.sql lists, and .*(-id 2 --tables p_part --full|2, @Tables = 'p_part', @Full = 1)$", mend)
    assert "the delivery is empty" in empty
    assert re.search(r"unchanged. Land the whole delivery.*(--allow-deletes p_whole|@AllowDeletes = 'p_whole')$", land)
    assert error.startswith("histc: batch 2 did not load p_part")

    nightly.deliver("everything", list(ROW), (1, 10))
    nightly.deliver("p_whole", list(ROW), (1, "x"), (2, 20))
    assert len(nightly.run(batch_id=2, full=True)) == 2
    nightly.deliver("p_whole", list(ROW), (1, 11), (2, 20))
    assert nightly.run(batch_id=2, tables="p_whole") == []
    failed = (2, "failed", *[None] * 5)
    assert nightly.log("p_part") == [(1, "succeeded", 2, 0, 0, 0, 0), failed, (2, "succeeded", 0, 0, 1, 0, 0)]
    assert nightly.log("p_whole")[1:] == [failed, (2, "succeeded", 1, 0, 0, 0, 1), (2, "succeeded", 0, 1, 0, 0, 0)]
    rejects = nightly.engine.rows((nightly.schema, "p_whole_rejects")).dicts()
    assert [row["Batch_Execution_Id"] for row in rejects] == [1, 1]


@pytest.mark.engines(*CLASSIC_SPARKS)
def test_a_first_load_only_inserts_unless_there_are_rejects_to_write_or_replace(nightly):
    lenient = described(ROW, HistorySettings={"MaxRejectedRows": 1})
    nightly.define(clean=lenient, mended=lenient)
    nightly.deliver("p_clean", list(ROW), (1, 10), (2, 20))
    nightly.deliver("p_mended", list(ROW), (1, "x"))
    runner, _ = runner_of(nightly.output)
    runner["PROJECT"].tables["p_clean"].load = "SELECT raise_error('the whole load ran')"
    runner["run"](RunnerSession(nightly.engine), runner["PROJECT"])
    assert nightly.log("p_clean") == [(1, "succeeded", 2, 0, 0, 0, 0)]

    nightly.deliver("p_mended", list(ROW), (1, 10))
    assert nightly.run(batch_id=1, tables="p_mended") == []
    assert nightly.log("p_mended") == [(1, "succeeded", 0, 0, 0, 0, 1), (1, "succeeded", 1, 0, 0, 0, 0)]
    assert nightly.engine.rows((nightly.schema, "p_mended_rejects")).rows == []


@pytest.mark.engines(*CLASSIC_SPARKS)
def test_the_next_run_finishes_and_logs_a_feed_that_stopped_between_its_commits(nightly):
    nightly.define(feed=described(EVENT, HistorySettings=FEED))
    nightly.events((1, 10, 1), (1, 11, 3))
    runner, shown = runner_of(nightly.output)
    runner["PROJECT"].tables["p_feed"].apply_events = "SELECT raise_error('the cluster is gone')"
    with pytest.raises(runner["RunError"]):
        runner["run"](RunnerSession(nightly.engine), runner["PROJECT"])
    assert "its events are stored" in shown[-1] and "unchanged" not in shown[-1]
    nightly.events((2, 20, 1))
    assert nightly.run() == []
    assert nightly.log("p_feed")[1:] == [(1, "succeeded", 1, 1, 0, 0, 0), (2, "succeeded", 1, 0, 0, 0, 0)]
