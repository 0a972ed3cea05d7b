"""procedures.sql, deployed and called as a pipeline would."""

import itertools
from contextlib import suppress

import pytest

from harness.cli import histc, write_object
from harness.engine import EngineError

pytestmark = pytest.mark.engines("tsql", "fabric")

COUNTS = ["Rows_Inserted", "Rows_Updated", "Rows_Deleted", "Rows_Reinstated"]
NO_COUNTS = (None,) * 4
numbers = itertools.count()


class Deployed:
    """Three tables in schemas of their own: p_a reads p_c."""

    def __init__(self, engine, folder):
        self.engine = engine
        self.landing, self.history = (f"{layer}{next(numbers)}" for layer in ("proc_in", "proc_his"))
        (folder / "histc.yaml").write_text(
            f"Landing: {{Schema: {self.landing}}}\nHistory: {{Schema: {self.history}}}\nOrchestration: procedures\n"
        )
        for table, reads in [("p_a", "p_c"), ("p_b", None), ("p_c", None)]:
            write_object(folder, table, reads, schema=self.history)
            self.deliver(table, (1, "one"), (2, "two"))
        histc(folder, "build", "--target", engine.target, "--out", "out")
        self.script = (folder / "out" / engine.target / "procedures.sql").read_text()
        engine.run(self.script)

    def deliver(self, table, *rows):
        self.engine.replace_table((self.landing, table), [("Id", "int"), ("Name", "varchar(20)")], rows)

    def call(self, procedure):
        self.engine.execute(f"EXEC {self.history}.{procedure};")

    def rows(self, table):
        return self.engine.rows((self.history, table)).dicts()

    def log(self, batch):
        rows = sorted(self.rows("Load_Execution"), key=lambda row: row["Start_Date"])
        assert all(row["Start_Date"] <= row["End_Date"] for row in rows)
        rows = [row for row in rows if row["Batch_Execution_Id"] == batch]
        return [(row["Table_Name"], row["Status"], tuple(row[name] for name in COUNTS)) for row in rows]

    def message(self, table):
        (message,) = (
            row["Message"] for row in self.rows("Load_Execution") if row["Table_Name"] == table and row["Message"]
        )
        return message


@pytest.fixture
def project(engine, tmp_path):
    return Deployed(engine, tmp_path)


def test_each_run_logs_its_own_changes_in_order(project):
    project.call("load_all")
    assert project.log(1) == [(table, "succeeded", (2, 0, 0, 0)) for table in ("p_c", "p_a", "p_b")]

    project.engine.run(project.script)
    project.deliver("p_b", (1, "changed"), (3, "three"), (4, "four"))
    project.call("load_all")
    assert project.log(2)[1:] == [("p_a", "succeeded", (0, 0, 0, 0)), ("p_b", "succeeded", (2, 1, 1, 0))]

    project.deliver("p_b", (1, "changed"), (2, "two"), (3, "three"), (4, "four"))
    project.call("load_all @Tables = ' P_B, p_b,'")
    project.call("load_p_b")
    assert project.log(3) == [("p_b", "succeeded", (0, 0, 0, 1)), ("p_b", "succeeded", (0, 0, 0, 0))]


def test_a_refused_table_holds_back_only_its_reader_and_both_can_be_rerun(project):
    project.deliver("p_c", (1, "one"), (1, "again"))
    with pytest.raises(EngineError, match="histc: batch 1 did not load p_c, p_a$"):
        project.call("load_all")
    assert project.log(1) == [
        ("p_c", "failed", NO_COUNTS),
        ("p_a", "skipped", NO_COUNTS),
        ("p_b", "succeeded", (2, 0, 0, 0)),
    ]
    assert "delivered twice" in project.message("p_c")
    with pytest.raises(EngineError, match="p_a reads p_c"):
        project.call("load_p_a")
    assert project.rows("p_a") == []

    project.deliver("p_c", (1, "one"))
    project.call("load_all @BatchId = 1, @Tables = 'p_a,p_c'")
    assert project.log(1)[-2:] == [("p_c", "succeeded", (1, 0, 0, 0)), ("p_a", "succeeded", (2, 0, 0, 0))]
    assert len(project.rows("Batch_Execution")) == 1


def test_a_missing_landing_table_is_logged_and_the_rest_load(project):
    project.engine.execute(f"DROP TABLE {project.landing}.p_a;")
    with pytest.raises(EngineError, match="did not load p_a$"):
        project.call("load_all")
    assert [status for _, status, _ in project.log(1)] == ["succeeded", "failed", "succeeded"]
    assert f"{project.landing}.p_a" in project.message("p_a")


@pytest.mark.full("fabric")
@pytest.mark.parametrize("dropped", ["{landing}.p_c", "{history}.p_c", "{history}.p_a"])
def test_a_procedure_that_is_called_alone_logs_a_missing_table(project, dropped):
    """p_a's filter reads p_c's history, so without that p_a fails as it is compiled."""
    project.call("load_all")
    project.engine.execute(f"DROP TABLE {dropped.format(landing=project.landing, history=project.history)};")
    for table in ("p_a", "p_c") if dropped != "{landing}.p_c" else ("p_c", "p_a"):
        with suppress(EngineError):
            project.call(f"load_{table}")
    statuses = {table: status for table, status, _ in project.log(1)}
    assert statuses["p_a"] == ("skipped" if dropped == "{landing}.p_c" else "failed")
    assert statuses["p_c"] == ("succeeded" if dropped == "{history}.p_a" else "failed")


def test_loads_keep_the_batch_when_another_begins_meanwhile(project):
    # The first table's procedure stands in for another pipeline.
    project.engine.execute(
        f"CREATE OR ALTER PROCEDURE {project.history}.load_p_c @BatchId bigint AS "
        f"INSERT INTO {project.history}.Batch_Execution (Batch_Execution_Id, Batch_Execution_Date) "
        "VALUES (@BatchId + 1, '2999-01-01');"
    )
    project.call("load_all")
    assert len(project.rows("Batch_Execution")) == 2
    assert {row["Inserted_Batch_Execution_Id"] for row in project.rows("p_b")} == {1}


@pytest.mark.parametrize(
    ("tables", "message"), [("p_a,p_x", "no table is named p_x$"), ("p_,100%", "named p_, 100%$"), (" , ", "is empty")]
)
def test_a_wrong_list_of_tables_begins_no_batch(project, tables, message):
    with pytest.raises(EngineError, match=message):
        project.call(f"load_all @Tables = '{tables}'")
    assert project.rows("Batch_Execution") == []


def test_a_batch_that_is_not_there_is_refused(project):
    with pytest.raises(EngineError, match="no current batch"):
        project.call("load_p_b @BatchId = 7")
    assert project.log(7) == [("p_b", "failed", NO_COUNTS)]


def test_odd_names_in_databases_of_their_own(engine, tmp_path):
    engine.reset()
    (tmp_path / "histc.yaml").write_text("History: {Database: vault, Schema: it's}\nLanding: {Database: dock}\n")
    write_object(tmp_path, "p_O'Brien] 5%")
    histc(tmp_path, "build", "--target", engine.target, "--out", "out", "--orchestration", "procedures")
    columns = [("Id", "int"), ("Name", "varchar(20)")]
    engine.replace_table(("dock", "dbo", "p_O'Brien] 5%"), columns, [(1, "one"), (1, "again")])
    engine.run((tmp_path / "out" / engine.target / "procedures.sql").read_text())
    call = "EXEC vault.[it's].load_all @Tables = 'p_o''brien] 5%';"
    with pytest.raises(EngineError, match="did not load p_O'Brien] 5%$"):
        engine.execute(call)
    engine.replace_table(("dock", "dbo", "p_O'Brien] 5%"), columns, [(1, "one")])
    engine.execute(call)
    logged = engine.rows(("vault", "it's", "Load_Execution")).dicts()
    assert sorted((row["Status"], row["Rows_Inserted"]) for row in logged) == [("failed", None), ("succeeded", 1)]
