"""run.py and test.py as clients of Spark Connect, which is all that serverless Databricks offers."""

import pytest

from harness.clients import run_py, through_connect
from harness.deploying import Warehouse, described

pytestmark = [pytest.mark.engines("connect"), pytest.mark.full]

COLUMNS = {"Id": "int", "Lsn": "int", "N": "int"}
FEED = described(COLUMNS, HistorySettings={"SequenceColumns": "Lsn", "MaxRejectedRows": 1})
# This refusal is raised inside the write, so the client's own message says only TASK_WRITE_FAILED.
TOO_MANY_BAD_ROWS = [(1, 10, 5), (2, 11, "five"), (3, 12, "six")]


def assert_is_the_refusal(house, status, message):
    assert status == "failed" and message.startswith(f"histc: {house.schema}.p_refused: ")
    assert "MaxRejectedRows" in message


def test_a_run_finds_a_refusal_and_sets_a_feeds_row_aside(engine, tmp_path):
    house = Warehouse(engine, tmp_path)
    house.define(feed=FEED, refused=FEED)
    house.deliver("p_feed", COLUMNS, *TOO_MANY_BAD_ROWS[:2])
    house.deliver("p_refused", COLUMNS, *TOO_MANY_BAD_ROWS)

    done = run_py(engine, house.output / "run.py")

    assert done.returncode == 1 and done.stderr.endswith("did not load p_refused (failed)\n"), done.stdout + done.stderr
    feed, refused = house.values("Load_Execution", "Table_Name", "Rows_Rejected", "Status", "Message")
    assert feed == ("p_feed", 1, "succeeded", None)
    assert_is_the_refusal(house, *refused[2:])
    assert house.values("p_feed", "Id", "N") == [(1, 5)]
    assert house.values("p_feed_rejects", "Id", "N") == [("2", "five")]


def test_the_harness_gives_a_run_the_errors_of_the_real_client(engine, tmp_path):
    """Other tests call run.py's functions in pytest's own process, where there is no pyspark."""
    house = Warehouse(engine, tmp_path)
    house.define(refused=FEED)
    house.deliver("p_refused", COLUMNS, *TOO_MANY_BAD_ROWS)
    assert_is_the_refusal(house, *house.night()["p_refused"])


def test_histcs_own_cases_pass(engine, tmp_path):
    done = through_connect(engine, tmp_path, "--self")
    assert done.returncode == 0, done.stdout + done.stderr
