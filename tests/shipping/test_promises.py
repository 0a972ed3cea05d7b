"""What worked with a release still works: its tables, its projects, its command line and its JSON."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
from collections import Counter
from dataclasses import replace

import pytest

from harness import toolchain
from harness.cli import commit, histc
from harness.deploying import Warehouse, described
from harness.loads.definition import Column, Definition
from harness.loads.table import BIGINT, NO_CHANGES, VIEW_COLUMNS, Table, assert_same
from harness.loads.types import TEXT, Type
from harness.manual import fenced, sections
from harness.runs import Runs
from harness.spark.runner import RunnerSession
from harness.toolchain import call

pytestmark = [pytest.mark.warehouse, pytest.mark.full]

EVERYTHING = ["--target=spark,tsql,fabric", "--scripts=all", "--orchestration=runner,notebooks,procedures"]
FIRST_RELEASE, LATEST_RELEASE = toolchain.RELEASES[0], toolchain.RELEASES[-1]
COUNTS = ["Rows_Inserted", "Rows_Updated", "Rows_Deleted", "Rows_Reinstated"]

# Two values of each type.
VALUES = {
    "bit": ("1", "0"),
    "tinyint": ("255", "0"),
    "bigint": ("9007199254740993", "-1"),
    "decimal(18,2)": ("19.90", "-0.01"),
    "money": ("1.2345", "0"),
    "real": ("0.1", "-2.5"),
    "float": ("0.1", "1234567.125"),
    "date": ("2024-02-29", "9999-12-31"),
    "time(3)": ("07:00:00.120", "23:59:59"),
    "datetime": ("2025-03-30 02:30:00.857", "2000-01-01 00:00:00"),
    "datetime2(6)": ("2025-01-31 23:59:59.999999", "1970-01-01 00:00:00"),
    "datetimeoffset(3)": ("2025-06-01 12:00:00.500+00:00", "2025-01-01 00:00:00+00:00"),
    "char(5)": ("AB", "ABCDE"),
    "varchar(20)": ("it's ", "Case"),
    "nvarchar(20)": ("Größe 東京", "case"),
    "uniqueidentifier": ("6f9619ff-8b86-d011-b42d-00c04fc964ff", "00000000-0000-0000-0000-000000000001"),
    "varbinary(8)": ("0x00ff", "0x01"),
}
KEY = {"Id": Type("int"), "Code": Type("varchar(5)")}
COLUMNS = KEY | {"Period": Type("int")} | {f"Value{at}": Type(name) for at, name in enumerate(VALUES)}
FIRST, SECOND = zip(*VALUES.values(), strict=True)
NULLS = (None,) * len(VALUES)


@pytest.fixture(params=toolchain.RELEASES, ids=lambda released: released[:7])
def release(request):
    return toolchain.release(request.param)


def row(key, values, period=2):
    return (str(key), "k", str(period), *values)


def loadable(kind, target):
    """On SQL Server, the first release's load of any char or varchar column fails with a conflict of collations."""
    return Type(f"n{kind.declared}") if target == "tsql" and kind.name in ("char", "varchar") else kind


def parsed(texts):
    return [kind.parse(text) for kind, text in zip(COLUMNS.values(), texts, strict=True)]


def load_by_script(table):
    table.run("_batch/begin")
    table.run("load")


def load_with_log(engine, output, schema):
    if engine.target == "spark":
        runner = runpy.run_path(output / "run.py")
        runner["run"](RunnerSession(engine), runner["PROJECT"])
    else:
        engine.run((output / "procedures.sql").read_text())
        engine.run(f"EXEC {schema}.load_all;")


def test_todays_scripts_go_on_with_the_tables_of_a_release(engine, release, tmp_path):
    if engine.target == "spark":
        # The release reads text that names no zone in the session's, and the same values also land typed.
        engine = engine.using(replace(engine.session, zone="UTC"))
    schema = f"promised_{release.commit[:7]}"
    declared = {name: loadable(kind, engine.target) for name, kind in COLUMNS.items()}
    definition = Definition(
        [Column(name, kind, is_key=name in KEY) for name, kind in declared.items()],
        settings={"BronzeDeleteFilterQuery": "SELECT Period FROM <landing>"},
        project={"Orchestration": ["runner", "procedures"]},
    )
    table = Table(engine, definition, tmp_path, f"{schema}.Batch_Execution", histc=release.histc)

    def deliver(rows, as_text=False):
        columns = dict.fromkeys(declared, TEXT) if as_text else declared
        table.fill(table.landing, columns, rows if as_text else map(parsed, rows))

    def assert_live(rows):
        assert_same(table.read(declared, "_current"), table.as_stored(declared, map(parsed, rows)), "the live rows")

    def logged(*columns):
        log = engine.rows((schema, "Load_Execution")).dicts()
        return sorted((own["Batch_Execution_Id"], *(own[name] for name in columns)) for own in log)

    closed = row(9, FIRST, period=1)
    table.run("_batch/create")
    table.run("views")
    deliver([row(1, FIRST), row(2, SECOND), row(3, NULLS), row(4, FIRST), row(5, NULLS), closed], as_text=True)
    load_by_script(table)
    after_first = table.versions()
    released = [row(1, FIRST), row(2, SECOND), row(3, FIRST), row(5, NULLS), row(6, SECOND)]
    deliver(released)
    load_with_log(engine, table.output, schema)
    assert_live([*released, closed])
    after_release = table.versions()
    released_log = [(2, "succeeded", 1, 1, 1, 0)]
    if engine.target == "spark" and release.commit != FIRST_RELEASE:
        # Later runners also log the load that they find in history.
        released_log.insert(0, (1, "succeeded", 6, 0, 0, 0))
    old_views = {view: table.read(declared | columns, f"_{view}") for view, columns in VIEW_COLUMNS.items()}

    released_output = table.output
    table.upgrade()
    for script in ("_batch/create", "create", "views"):
        table.run(script)
    for view, columns in VIEW_COLUMNS.items():
        assert_same(table.read(declared | columns, f"_{view}"), old_views[view], f"the view {view}")
    assert table.preview() == NO_CHANGES
    for as_text in (False, True):
        deliver(released, as_text)
        load_by_script(table)
        assert_same(table.versions(), after_release, "history after an unchanged delivery")

    today = [row(1, SECOND), row(3, FIRST), row(4, FIRST), row(5, NULLS), row(6, SECOND), row(7, FIRST)]
    deliver(today)
    load_with_log(engine, table.output, schema)
    assert_live([*today, closed])
    changes = table.read({"Batch_Execution_Id": BIGINT, "Id": KEY["Id"], "Change": TEXT}, "_changes")
    assert Counter(change for change in changes.elements() if change[0] > 1) == Counter(
        [(2, 3, "update"), (2, 4, "delete"), (2, 6, "insert")]
        + [(5, 1, "update"), (5, 2, "delete"), (5, 4, "reinstate"), (5, 7, "insert")]
    )
    assert table.audit() == []
    assert logged("Status", *COUNTS) == [*released_log, (5, "succeeded", 1, 1, 1, 1)]

    for batch, before in [(5, after_release), (2, after_first)]:
        engine.run(table.rollback_script(batch))
        assert_same(table.versions(), before, f"history without batch {batch}")

    # Today's run has added a column to the log, if that lacked it.
    load_with_log(engine, released_output, schema)
    theirs = 0 if release.commit == LATEST_RELEASE else None
    assert logged("Rows_Rejected") == [*((batch, theirs) for batch, *_ in released_log), (5, 0), (6, theirs)]


def test_a_deployed_feed_of_the_latest_release_goes_on(engine, tmp_path):
    if engine.target == "spark":
        engine = engine.using(replace(engine.session, zone="UTC"))
    house, columns = Runs(engine, tmp_path), {"Id": "int", "Amount": "int", "At": "datetime2(0)", "Gone": "bit"}
    settings = {"SequenceColumns": "At", "EffectiveDateColumn": "At", "DeletedWhen": "Gone = 1", "MaxRejectedRows": 1}
    objects = {"feed": described(columns, HistorySettings=settings)}
    events = [(1, 10, "2025-01-01 10:00", 0), (1, 12, "2025-01-03 10:00", 0), (2, 20, "2025-01-01 10:00", 0)]
    events += [(2, None, "2025-01-02 10:00", 1), (3, "x", "2025-01-01 10:00", 0)]
    house.define(toolchain.release(LATEST_RELEASE).histc, **objects)
    house.deploy()
    house.deliver("p_feed", list(columns), *events)
    assert house.night() == {"p_feed": ("succeeded", None)}
    before = [Counter(engine.rows((house.schema, table)).rows) for table in ("p_feed", "p_feed_events")]

    house.define(**objects)
    assert house.night() == {"p_feed": ("succeeded", None)}
    assert [Counter(engine.rows((house.schema, table)).rows) for table in ("p_feed", "p_feed_events")] == before
    house.succeed(audit=True)
    assert house.deploy() == ""
    house.deliver("p_feed", list(columns), (1, 11, "2025-01-02 10:00", 0))
    assert house.night() == {"p_feed": ("succeeded", None)}
    ends = [(key, amount, end.day) for key, amount, end in house.values("p_feed", "Id", "Amount", "Row_End_Date")]
    assert ends == [(1, 10, 2), (1, 11, 3), (1, 12, 31), (2, 20, 2)]
    house.succeed(audit=True)
    assert house.values("p_feed_rejects", "Batch_Execution_Id", "Amount") == [(1, "x"), (2, "x")]


@pytest.mark.engines("spark35", "spark41")
def test_times_that_a_release_read_in_the_sessions_zone_keep_their_meaning(engine, tmp_path):
    house = Warehouse(engine.using(replace(engine.session, zone="Asia/Kolkata")), tmp_path)
    table = described({"Id": "int", "At": "datetime2(0)"})
    house.define(toolchain.release(LATEST_RELEASE).histc, a=table)
    house.deliver("p_a", ["Id", "At"], (1, "2025-01-01 10:00"))
    house.night()
    before = house.rows("p_a")
    house.define(a=table)
    status, message = house.night()["p_a"]
    assert status == "failed"
    house.define(a=table | {"TimeZone": re.search(r"Set TimeZone: (\S+) if histc 0.1", message)[1]})
    assert house.night() == {"p_a": ("succeeded", None)}
    assert house.rows("p_a") == before


def test_the_changelog_brings_the_examples_of_the_latest_release_up_to_date(tmp_path):
    project = shutil.copytree(toolchain.release(LATEST_RELEASE).source / "examples", tmp_path / "examples")
    histc(project, "build", "--check", status=1)
    (commands,) = fenced(sections("../CHANGELOG.md")["Upgrade in four steps"], "sh")
    for command in commands.splitlines():
        histc(project, *shlex.split(command, comments=True)[1:])
    assert "--check" in command and (project / "generated-prod/spark/erp_invoices/load.sql").exists()


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def shape(value, path=""):
    """The path of each value in some JSON, with its type."""
    inner = {list: lambda: [("[]", item) for item in value], dict: lambda: value.items()}.get(type(value), list)()
    return {(path, type(value))}.union(*(shape(item, f"{path}/{key}") for key, item in inner))


@pytest.fixture
def examples(release, tmp_path):
    return shutil.copytree(release.source / "examples", tmp_path / "examples")


@pytest.mark.parametrize("environment", [[], ["--env=prod"]], ids=["default", "prod"])
@pytest.mark.parametrize("options", [[], EVERYTHING], ids=["as set", "everything"])
def test_its_examples_check_clean_and_build_to_the_same_paths(release, examples, environment, options):
    histc(examples, "check", "--deny-warnings", *options[:1], *environment)
    call(release.histc, "build", "--out=old", *options, *environment, cwd=examples)
    histc(examples, "build", "--out=new", *options, *environment)
    old, new = files(examples / "old"), files(examples / "new")
    assert len(old) > 40 and old.keys() <= new.keys()
    for path in (path for path in old if path.name == "manifest.json"):
        assert shape(json.loads(old[path])) <= shape(json.loads(new[path]))


@pytest.mark.parametrize("out", ["sql", "../sql"])
def test_its_output_folder_is_taken_over_after_the_project_has_moved(release, examples, out):
    call(release.histc, "build", f"--out={out}", *EVERYTHING, cwd=examples)
    moved = examples.rename(examples.with_name("moved"))
    (moved / "objects/shop/products.yaml").unlink()
    assert "dropped shop_products" in histc(moved, "build", f"--out={out}", *EVERYTHING)
    histc(moved, "build", "--out=fresh", *EVERYTHING)
    assert files(moved / out) == files(moved / "fresh")


def test_its_json_keeps_its_keys(release, examples):
    def compare(*arguments, status):
        runs = [
            subprocess.run([program, *arguments, "--format=json"], cwd=examples, capture_output=True)
            for program in (release.histc, toolchain.histc())
        ]
        assert [run.returncode for run in runs] == [status, status]
        old, new = (shape(json.loads(run.stdout)) for run in runs)
        assert len(old) > 10 and old <= new

    commit(examples)
    invoices = examples / "objects/erp/invoices.yaml"
    column = "    - {SourceColumn: Note, SourceDataType: int}\n"
    invoices.write_text(invoices.read_text().replace("FROM dbo.erp_invoices", "FROM his.erp_invoices WHERE Period > 1"))
    invoices.write_text(invoices.read_text().replace("  Columns:\n", "  Columns:\n" + column))
    compare("diff", "--base=HEAD", status=0)
    invoices.write_text(invoices.read_text().replace("  Columns:\n", "  Columns:\n" + column))
    compare("check", status=1)


def names(program):
    """Every rule, YAML key, command, flag and listed value of a flag."""
    found = {("rule", line.split()[0]) for line in call(program, "explain").splitlines()}
    for schema in (["schema"], ["schema", "--project"]):
        paths = (path for path, _ in shape(json.loads(call(program, *schema))))
        found |= {(schema[-1], key) for path in paths for key in re.findall(r"/properties/(\w+)", path)}
    listed = call(program, "--help").split("Commands:\n")[1].split("\n\n")[0]
    for command in set(re.findall(r"^  (\w+)", listed, re.MULTILINE)) - {"help"}:
        usage = call(program, command, "--help").split("\nExample")[0]
        flags = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", usage, re.MULTILINE)
        values = re.findall(r"^ +- (\w+)", usage, re.MULTILINE)
        values += re.findall(r"\w+", " ".join(re.findall(r"\[possible\s+values:([^]]*)]", usage)))
        found |= {(command, name) for name in flags + values}
    return found


def test_its_rules_keys_and_flags_still_exist(release):
    old = names(release.histc)
    assert {("rule", "float-key"), ("schema", "IsPrimaryKey"), ("build", "--check"), ("build", "rollback")} <= old
    assert old - names(toolchain.histc()) == set()


def test_a_clone_that_lacks_the_release_is_told_how_to_get_it(tmp_path, monkeypatch):
    (tmp_path / "README.md").touch()
    commit(tmp_path)
    monkeypatch.setattr(toolchain, "ROOT", tmp_path)
    monkeypatch.setattr(toolchain, "TOOLS", tmp_path / ".tools")
    with pytest.raises(toolchain.ToolError, match="git fetch --unshallow"):
        toolchain.release(toolchain.RELEASES[0])
