"""A run loads no table that is not the one its definition describes, whether or not it was ever deployed."""

from datetime import datetime

import pytest

from harness.deploying import Warehouse, described
from harness.engine import EngineError
from harness.engines import CLASSIC_SPARKS
from harness.runs import run_all

pytestmark = [pytest.mark.full(*CLASSIC_SPARKS, "fabric"), pytest.mark.engines(*CLASSIC_SPARKS, "tsql", "fabric")]

OK = ("succeeded", None)
ROW = {"Id": "int", "Seq": "int", "Other": "int"}
KEY = {"SourceDataType": "int", "IsPrimaryKey": True}
SNAPSHOT = described(ROW)
FEED = described(ROW, HistorySettings={"SequenceColumns": "Seq"})
CHANGES = {
    "a feed loses its sequence": (FEED, SNAPSHOT, "keep its SequenceColumns"),
    "another sequence": (FEED, described(ROW, HistorySettings={"SequenceColumns": "Other"}), "are ordered by Seq"),
    "a longer key": (SNAPSHOT, described(ROW | {"Other": KEY}), "the key was Id and is now Id, Other"),
    "a snapshot becomes a feed": (SNAPSHOT, FEED, "If the object is to become a feed, deploy it first"),
    "a narrower type": (SNAPSHOT, described(ROW | {"Other": "smallint"}), "cannot change from int to smallint"),
}


@pytest.fixture
def house(engine, tmp_path):
    house = Warehouse(engine, tmp_path)
    house.deliver("p_a", list(ROW), (1, 1, 1), (2, 1, 1))
    return house


def refusal(house, table="p_a"):
    status, message = house.night()[table]
    assert status == "failed", message
    return message.replace(f"{house.schema}.", "")


def drop(house, *tables):
    for table in tables:
        house.engine.run(f"DROP TABLE {house.schema}.{table};")


@pytest.mark.parametrize("change", CHANGES)
def test_a_table_that_needs_a_deployment_does_not_load(house, change):
    old, new, phrase = CHANGES[change]
    house.define(a=old)
    assert house.night() == {"p_a": OK}
    before = house.rows("p_a")
    house.define(a=new)
    house.deliver("p_a", list(ROW), (1, 2, 2))
    assert phrase in refusal(house)
    assert house.rows("p_a") == before
    house.define(a=old)
    assert house.night() == {"p_a": OK}
    assert len(house.rows("histc_definitions")) == 1


def test_with_no_record_the_tables_show_the_kind_and_the_key(house):
    house.define(a=FEED, b=SNAPSHOT)
    house.deliver("p_b", list(ROW), (1, 1, 1), (2, 1, 1))
    for script in ("_batch/create", "_batch/begin", "p_a/create", "p_a/load", "p_b/create", "p_b/load"):
        house.script(script)
    house.define(a=SNAPSHOT, b=described({"Other": "int", "Id": "int", "Seq": "int"}))
    house.deliver("p_b", list(ROW), (1, 1, 5))
    assert "it is a feed, whose events are in p_a_events" in refusal(house)
    assert "the stored rows were not kept by the key Other" in refusal(house, "p_b")
    assert "it is a feed" in house.refusal()


def test_a_renamed_object_waits_for_its_deployment(house):
    house.define(a=SNAPSHOT, kept=SNAPSHOT | {"LandingTable": "p_a"})
    house.night()
    renamed = SNAPSHOT | {"LandingTable": "p_a"}
    house.define(b=renamed, kept=renamed)
    assert "and p_a has left the project" in refusal(house, "p_b")
    house.script("p_b/create")
    assert "and p_a has left the project" in refusal(house, "p_b")
    house.define(b=renamed | {"HistoryTable": "p_a"}, kept=renamed)
    assert house.night() == {"p_b": OK, "p_kept": OK}
    house.define(c=renamed, kept=renamed)
    house.deploy(confirm="p_c")
    assert house.night() == {"p_c": OK, "p_kept": OK}


@pytest.mark.parametrize("known_to", ["the record", "the log", "AutoDeploy"])
def test_a_dropped_history_is_created_again_only_on_purpose(house, known_to):
    house.project["AutoDeploy"] = known_to == "AutoDeploy"
    house.define(a=SNAPSHOT)
    house.night()
    drop(house, "p_a", *["histc_definitions"] * (known_to == "the log"))
    gone = "p_a has been loaded before, and is gone: restore it, unless it is to start again"
    assert gone in refusal(house)
    assert gone in house.refusal()
    house.deploy(confirm="p_a")
    assert house.night() == {"p_a": OK}
    assert house.values("p_a", "Id") == [(1,), (2,)]


def test_a_feed_needs_both_of_its_tables(house):
    house.define(a=FEED)
    house.night()
    drop(house, "p_a_events")
    assert "p_a_events has been loaded before, and is gone" in refusal(house)
    assert "p_a_events has been loaded before, and is gone" in house.refusal()
    house.deploy(confirm="p_a")
    assert house.night() == {"p_a": OK}
    assert house.values("p_a", "Id", "Inserted_Batch_Execution_Id") == [(1, 1), (2, 1)]
    drop(house, "p_a")
    assert "its events are still in p_a_events" in house.refusal(confirm="p_a")


def test_no_run_begins_after_a_batch_that_is_dated_far_ahead(house):
    house.define(a=SNAPSHOT)
    house.night()
    columns = ["Batch_Execution_Id", "Batch_Execution_Date"]
    house.engine.insert((house.schema, "Batch_Execution"), columns, [(2, datetime(2962, 1, 1))])
    assert "batch 2 is dated over a day ahead of the clock" in run_all(house.engine, house.output, house.schema)[-1]
    assert len(house.rows("Batch_Execution")) == 2


def test_an_old_delivery_is_not_sent_to_a_new_batch(house):
    house.define(a=SNAPSHOT)
    house.night()
    house.deliver("p_a", list(ROW), (1, 2, 2), (2, 1, 1))
    house.night()
    house.deliver("p_a", list(ROW), (1, 2, 2), (2, 1, 1), (3, 1, 1))
    failed, advice, _ = run_all(house.engine, house.output, house.schema, batch_id=1)
    assert "[loaded-later] the table has been loaded in batch 2" in failed
    assert advice.startswith("  Next: history is unchanged. ") and "rollback" in advice.lower()


class Orders:
    """The lines come first by name, and one of their filters reads the orders' landing table."""

    def __init__(self, house, **settings):
        self.house = house
        filters = {key: text.format(orders=f"{house.landing}.p_orders") for key, text in settings.items()}
        house.define(
            lines=described({"Id": "int", "OrderId": "int"}, HistorySettings=filters),
            orders=described(
                {"OrderId": "int", "State": "int", "Total": "int"}, HistorySettings={"MaxRejectedRows": 2}
            ),
        )
        assert self.night([(1, 1, 0), (2, 1, 0)], [(11, 1), (12, 1), (21, 2), (22, 2)]) == OK

    def night(self, orders, lines):
        self.house.deliver("p_orders", ["OrderId", "State", "Total"], *orders)
        self.house.deliver("p_lines", ["Id", "OrderId"], *lines)
        return self.house.night()["p_lines"]

    def deleted(self):
        return [key for key, is_deleted in self.house.values("p_lines", "Id", "Row_Is_Deleted") if is_deleted]


def test_a_bad_header_does_not_make_a_source_filter_delete_its_lines(house):
    kept = "OrderId IN (SELECT o.OrderId FROM {orders} AS o GROUP BY o.OrderId HAVING MAX(o.State) = 1)"
    orders, lines = Orders(house, SourceFilterQuery=kept), [(11, 1), (12, 1), (21, 2), (22, 2)]
    for bad in ([(2, "x", 0)], [(2, 1, 0), (2, 2, 0)]):
        status, message = orders.night([(1, 1, 0), *bad], lines)
        assert status == "failed" and "p_orders, which the source filter reads" in message
    assert orders.night([(1, 1, 0), *[(3, 1, "x")] * 3], lines)[0] == "skipped"
    house.deliver("p_orders", ["OrderId", "State", "Total"], (1, 1, 0), (2, "x", 0))
    house.script("_batch/begin")
    with pytest.raises(EngineError, match="which the source filter reads"):
        house.script("p_lines/load")
    assert orders.deleted() == []
    assert orders.night([(1, 1, 0), (2, 1, "x")], lines[1:]) == OK
    assert orders.night([(1, 1, 0), (2, 2, 0)], lines[1:]) == OK
    assert orders.deleted() == [11, 21, 22]


def test_a_rejected_header_does_not_bring_its_lines_into_scope(house):
    orders = Orders(house, BronzeDeleteFilterQuery="SELECT OrderId FROM {orders}")
    assert orders.night([(1, 1, 0), (2, 1, "x")], [(11, 1)]) == OK
    assert orders.deleted() == [12]
    assert orders.night([(1, 1, 0), (2, 1, 0)], [(11, 1), (21, 2)]) == OK
    assert orders.deleted() == [12, 22]


@pytest.mark.engines("tsql", "fabric")
def test_procedures_do_not_replace_another_projects(house):
    house.define(a=SNAPSHOT)
    house.script("procedures")
    house.deliver("p_b", list(ROW))
    house.define(b=SNAPSHOT)
    with pytest.raises(EngineError, match="belongs to another project. Give this project a BatchTable"):
        house.script("procedures")
    house.project["BatchTable"] = f"{house.schema}_b.Batch_Execution"
    house.define(b=SNAPSHOT)
    house.script("procedures")
    house.engine.execute(f"EXEC {house.schema}.load_all;")
    assert house.values("p_a", "Id") == [(1,), (2,)]
