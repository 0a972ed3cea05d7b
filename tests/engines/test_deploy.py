"""A deployment does all that is safe, and refuses the rest by table and column."""

import runpy
import sys
from datetime import datetime
from types import SimpleNamespace

import pytest

from harness.deploying import Warehouse, deploy, described
from harness.engine import EngineError
from harness.spark.runner import RunnerSession

# Both Sparks run the same Python, so only the tests of its statements need each.
pytestmark = [pytest.mark.warehouse, pytest.mark.full("spark35", "spark41")]


def decisions(test):
    return pytest.mark.engines("tsql", "fabric", "sqlserver", "spark35")(pytest.mark.full("fabric")(test))


PLAIN = {"Id": "int", "Name": "varchar(10)"}
OK = ("succeeded", None)
INACTIVE = {"IsActive": False}


@pytest.fixture
def house(engine, tmp_path):
    return Warehouse(engine, tmp_path)


def test_it_creates_adds_widens_and_refreshes_views_once(house):
    house.project["Defaults"] = {"TimeZone": "UTC"}
    house.project["Scripts"] = "all"
    house.define(a=described({"Id": "int", "At": "datetime", "Gone": "int"}))
    assert "CREATE TABLE" in house.deploy(dry_run=True)
    with pytest.raises(EngineError):
        house.rows("histc_definitions")
    house.deploy()
    house.deliver("p_a", ["Id", "At", "Gone"], (1, "2025-01-02T03:04:05.003Z", 7))
    assert house.night() == {"p_a": OK}

    odd = "it's a $;b]` 100%"
    house.define(a=described({"Id": "bigint", "At": "datetime2(6)", "Gone": INACTIVE, odd: "money"}))
    planned = house.deploy(dry_run=True)
    assert house.columns("p_a") == ["At", "Gone", "Id"]
    assert house.deploy() == planned != ""
    assert house.deploy() == ""
    assert house.columns("p_a_current") == ["At", "Id", odd]
    assert house.values("p_a", "Id", "At", "Gone") == [(1, datetime(2025, 1, 2, 3, 4, 5, 3000), 7)]
    assert house.values("histc_definitions", "Table_Name", "Revision") == [("p_a", 1), ("p_a", 2)]

    house.deliver(
        "p_a", ["Id", "At", "Gone", odd, "x", "New"], (1, "2025-01-02T03:04:05.003Z", *[None] * 4), (2**40, *[None] * 5)
    )
    assert house.night() == {"p_a": ("succeeded", "landing columns that are not declared: New, x")}
    assert house.values("p_a", "Id") == [(1,), (2**40,)]

    house.engine.run(f"DROP VIEW {house.schema}.p_a_changes;")
    assert house.deploy().count("VIEW") == 1


@decisions
def test_the_record_shows_what_the_catalogue_cannot(house):
    two = {"Id": "int", "Code": {"SourceDataType": "int", "IsPrimaryKey": True}}
    house.define(a=described({**PLAIN, "At": "time(3)"}), b=described(two), c=described({**PLAIN, "Left": "nchar(5)"}))
    house.deploy()
    house.define(a=described({**PLAIN, "At": "time(3)"}), b=described(two), c=described(PLAIN))
    house.deploy()

    house.define(
        a=described({"Id": "int", "Name": "varchar(9)", "At": "time(2)", "More": "int"}),
        b=described({"Id": "int", "Code": "int"}),
        c=described({**PLAIN, "Left": "nchar(4)"}),
        d=described(PLAIN),
    )
    a, b, c = house.refusal().splitlines()
    assert a.startswith("histc: p_a: [changed-type] column Name cannot change from varchar(10) to varchar(9): ")
    assert "; [changed-type] column At cannot change from time(3) to time(2): " in a
    assert b.startswith("histc: p_b: [changed-key] the key was Code, Id and is now Id: ")
    assert c.startswith("histc: p_c: [changed-type] column Left cannot change from nchar(5) to nchar(4): ")
    assert (house.columns("p_a"), house.columns("p_d")) == (["At", "Id", "Name"], ["Id", "Name"])

    # To drop a table and confirm it is to start again.
    house.engine.run(f"DROP TABLE {house.schema}.p_a;")
    assert "p_a" not in house.refusal(confirm="p_a")
    assert "p_a" not in house.refusal(dry_run=True)


@decisions
def test_with_no_record_the_catalogue_and_the_rows_decide(house):
    columns = {"Id": "int", "Code": "int", "Amount": "decimal(9,2)"}
    house.define(a=described(columns))
    house.script("p_a/create")
    own = ["Inserted_Batch_Execution_Id", "Updated_Batch_Execution_Id", "Row_Effective_Date", "Row_End_Date"]
    versions = [(1, 5, 1, 1, 0), (1, 6, 1, 2, 1), (2, 5, 1, 1, 1), (3, None, 1, 1, 1)]
    rows = [
        (*values, 1, 0, datetime(2025, 1, day), datetime(2026, 1, 1), latest, 0) for *values, day, latest in versions
    ]
    house.engine.insert((house.schema, "p_a"), [*columns, *own, "Row_Is_Latest", "Row_Is_Deleted"], rows)

    def key(name):
        return {name: {"SourceDataType": columns.get(name, "int"), "IsPrimaryKey": True}}

    not_key = {"Id": {"SourceDataType": "int", "IsPrimaryKey": False}}
    for changes, refusal in [
        (key("Code"), "not kept by the key Code, Id:"),
        (not_key | key("Amount"), "not kept by the key Amount:"),
        (key("Other"), "p_a has no column Other,"),
        ({"Amount": "decimal(9,3)"}, "column Amount cannot change from decimal(9,2) to decimal(9,3)"),
        ({"Code": "date"}, "column Code cannot change from int to date"),
    ]:
        house.define(a=described(columns | changes))
        assert refusal in house.refusal()
    assert house.rows("histc_definitions") == []

    house.define(a=described({"Id": "int", "Number": "int", "Amount": "money"}))
    assert "column Code goes and Number comes" in house.refusal()
    house.deploy(confirm="P_A")
    assert house.values("p_a", "Code", "Number") == [(5, None), (5, None), (6, None), (None, None)]


@decisions
def test_a_column_that_may_be_renamed_waits_until_someone_says(house):
    house.define(**dict.fromkeys("abcde", described(PLAIN)))
    house.deploy()
    house.define(
        a=described({"Id": "int", "Title": "varchar(20)"}),
        b=described({"Id": "int", "Title": {"SourceDataType": "varchar(10)", "HistoryColumn": "Name"}}),
        c=described({"Id": "int", "Name": INACTIVE, "Title": "varchar(10)"}),
        d=described({"Id": "int", "Name": {"SourceDataType": "int", "HistoryColumn": "Title"}}),
        e=described({"Id": "int", "Name": {"SourceDataType": "int", "IsStored": False}, "Title": "int"}),
    )
    (refusal,) = house.refusal(confirm="p_b").splitlines()
    assert refusal.startswith("histc: p_a: [possible-rename] column Name goes and Title comes.") and refusal.endswith(
        "confirm p_a"
    )
    assert ["Title" in house.columns(f"p_{name}") for name in "abcde"] == [False, False, True, True, True]
    house.deploy(confirm="p_b, p_a")
    assert house.columns("p_a") == ["Id", "Name", "Title"]
    assert house.deploy() == ""


@decisions
def test_a_table_that_may_be_renamed_waits_until_someone_says(house):
    table = described(PLAIN)
    house.define(a=table, b=table)
    house.deploy()

    house.define(a=table, c=table)
    # The runner and procedures.sql create what they miss, which must not pass for an answer.
    house.script("p_c/create")
    for _ in range(2):
        assert "p_c: [possible-rename] its history would start in p_c, and p_b has left the project" in house.refusal()
    house.define(a=table, c=table | {"HistoryTable": f"{house.schema}.p_b"})
    assert house.deploy() == ""

    house.define(a=table | INACTIVE, c=table | {"HistoryTable": f"{house.schema}.p_b"}, d=table)
    house.deploy()
    house.define(d=table, e=table)
    assert "start in p_e, and p_b has left" in house.refusal()
    house.deploy(confirm="p_e")

    # One that has left in an earlier deployment is no longer suspected, and can only come back as it was.
    house.define(e=table)
    house.deploy()
    house.define(e=table, f=table, d=described({"Name": "varchar(10)", "Id": "int"}))
    assert house.refusal().startswith("histc: p_d: [changed-key] the key was Id and is now Name")
    assert house.columns("p_f") == ["Id", "Name"]


@decisions
def test_auto_deploy_does_what_needs_no_rewrite_and_loads_no_table_that_it_refuses(house):
    house.project["AutoDeploy"] = True
    house.define(**dict.fromkeys("abcd", described(PLAIN)))
    for name in "abcd":
        house.deliver(f"p_{name}", ["Id", "Name"], (1, "one"))
    assert house.night() == dict.fromkeys(["p_a", "p_b", "p_c", "p_d"], OK)

    longer = "varchar(10)" if house.engine.target == "fabric" else "varchar(20)"
    changed = {
        "a": described({"Id": "int", "Name": longer, "More": "int"}),
        "b": described({"Id": "bigint", "Name": "varchar(10)"}),
        "c": described({"Name": "varchar(10)", "Id": "int"}),
    }
    house.define(**changed)
    house.deliver("p_a", ["Id", "Name", "More"], (1, "one", 5))
    night = house.night()
    assert night["p_a"] == OK and house.values("p_a", "More") == [(5,), (None,)]
    assert night["p_b"][0] == "failed" and "widening column Id from int to bigint rewrites" in night["p_b"][1]
    assert night["p_c"][0] == "failed" and "the key was Id and is now Name" in night["p_c"][1]

    # The run has recorded that p_d left.
    house.define(a=changed["a"], b=changed["b"], c=described(PLAIN), e=described(PLAIN))
    house.deploy()
    house.deliver("p_e", ["Id", "Name"])
    revisions = len(house.rows("histc_definitions"))
    assert set(house.night().values()) == {OK} and len(house.rows("histc_definitions")) == revisions


@decisions
def test_a_table_becomes_a_feed_and_keeps_its_sequence(house):
    def define(lsn="int", **settings):
        columns = {"Id": "int", "Lsn": {"SourceDataType": lsn, "IsStored": False}, "N": "int"}
        house.define(a=described(columns, HistorySettings=settings))

    define()
    house.deploy()
    # Only a feed reserves the name.
    house.engine.replace_table((house.schema, "p_a_events"), [("Id", "int"), ("Lsn", "int")])
    define(SequenceColumns="Lsn", MaxRejectedRows=1)
    assert "p_a_events has no column Inserted_Batch_Execution_Id" in house.refusal()
    house.engine.run(f"DROP TABLE {house.schema}.p_a_events;")
    house.deploy()
    assert house.columns("p_a_events") == ["Id", "Lsn", "N"] and house.rows("p_a_rejects") == []

    for settings in [{}, {"SequenceColumns": "N"}, {"SequenceColumns": ["Lsn", "N"]}]:
        define(**settings)
        assert "p_a: [changed-sequence] " in house.refusal()
    define("smallint", SequenceColumns="Lsn")
    assert "column Lsn cannot change from int to smallint" in house.refusal()


@pytest.mark.engines("spark35", "spark41")
def test_a_rewrite_keeps_what_was_set_on_the_table(house):
    house.project |= {"DeletionVectors": False, "TableProperties": {"owner.team": "it's ${finance};"}}
    house.define(a=described({"Id": "int", "N": "int"}), b=described({"Id": "int"}))
    house.deploy()
    a, b = f"{house.schema}.p_a", f"{house.schema}.p_b"
    row = "1, 0, TIMESTAMP '2025-01-01', TIMESTAMP '2026-01-01', 1, 0"
    house.engine.run(
        f"ALTER TABLE {a} SET TBLPROPERTIES ('by.hand' = 'yes');\nCOMMENT ON TABLE {a} IS 'kept';\n"
        f"ALTER TABLE {a} ALTER COLUMN Id COMMENT 'also';\nINSERT INTO {a} VALUES (1, 2, {row});\n"
        f"CREATE OR REPLACE TABLE {b} USING DELTA CLUSTER BY (Id) AS SELECT * FROM {b};"
    )
    house.define(a=described({"Id": "int", "N": "int", "a b": "int"}), b=described({"Id": "bigint"}))
    house.deploy()
    house.define(a=described({"Id": "int", "N": "bigint"}), b=described({"Id": "bigint"}))
    house.deploy()

    assert house.values("p_a", "Id", "N", "a b") == [(1, 2, None)]
    detail, other = (house.engine.run(f"DESCRIBE DETAIL {name}")[0].dicts()[0] for name in (a, b))
    assert (detail["description"], other["clusteringColumns"]) == ("kept", ("Id",))
    assert detail["properties"].items() >= {("by.hand", "yes"), ("owner.team", "it's ${finance};")}
    assert ("Id", "int", "also") in house.engine.run(f"DESCRIBE TABLE {a}")[0].rows
    with pytest.raises(EngineError, match="NULL"):
        house.engine.run(f"INSERT INTO {a} VALUES (NULL, 2, {row}, NULL)")


@pytest.mark.engines("spark35")
def test_the_command_line_and_the_notebook_deploy(house, monkeypatch, capsys):
    spark = RunnerSession(house.engine)
    session = SimpleNamespace(SparkSession=SimpleNamespace(builder=SimpleNamespace(getOrCreate=lambda: spark)))
    monkeypatch.setitem(sys.modules, "pyspark.sql", session)
    house.project["Orchestration"] = ["runner", "notebooks"]

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["run.py", *arguments])
        runpy.run_path(str(house.output / "run.py"), run_name="__main__")

    def notebook(**parameters):
        source = (house.output / "_notebooks/histc_run.Notebook/notebook-content.py").read_text()
        first, *cells = source.split("\n# CELL ********************\n")
        names = {"spark": spark, "__name__": "__main__"}
        exec(first, names)
        names |= parameters
        for cell in cells:
            exec(cell, names)

    house.define(a=described(PLAIN))
    with pytest.raises(SystemExit):
        command("--dry-run")
    with pytest.raises(Exception, match="go with --deploy"):
        notebook(dry_run="true")
    assert spark.succeeded == []
    command("--deploy")

    house.define(a=described({"Id": "int", "Title": "int"}))
    with pytest.raises(SystemExit, match="did not deploy p_a"):
        command("--deploy")
    command("--deploy", "--dry-run", "--confirm", "p_a")
    notebook(deploy="true", dry_run="true", confirm="p_a")
    assert capsys.readouterr().out.count("ADD COLUMNS (`Title` int);") == 2 and "Title" not in house.columns("p_a")
    notebook(deploy="true", dry_run="false", confirm="p_a")
    assert "Title" in house.columns("p_a") and house.rows("Batch_Execution") == []


@pytest.mark.engines("fabric")
def test_another_letter_case_is_another_name_on_fabric(house):
    house.define(a=described(PLAIN))
    house.deploy()
    house.define(a=described({"Id": "int", "NAME": "varchar(10)"}))
    assert "column Name is now written NAME" in house.refusal()


@pytest.mark.engines("tsql", "fabric")
def test_odd_names_in_databases_of_their_own(house):
    engine = house.engine
    house.project |= {"Scripts": "all", "History": {"Database": "vault", "Schema": "it's"}}
    if engine.target == "tsql":
        engine.set_collation("far", "Latin1_General_100_BIN2")
        engine.set_collation("vault", "Latin1_General_CI_AS")

    def define(kind):
        table = described({"Id": kind, "5% $\\": kind, "$(x)\nGO": INACTIVE})
        house.define(**{"O'Neill] 5%": table, "b": table | {"HistoryTable": "far.his.b"}})

    define("int")
    house.deploy()
    define("bigint")
    assert "$(" not in (house.output / "deploy.sql").read_text()
    house.deploy()
    assert deploy(engine, house.output) == ""
    for view in [("vault", "it's", "p_O'Neill] 5%_current"), ("far", "his", "b_current")]:
        assert engine.rows(view).rows == []
    define("int")
    assert "p_O'Neill] 5%: [changed-type] column Id cannot change from bigint to int" in house.refusal()
