"""Real dbt reads the `sources.yml` that `--orchestration dbt` writes."""

import json
import shutil

import pytest

from harness import dbt
from harness.cli import histc

pytestmark = pytest.mark.full

VIEWS = ["_current", "_changes", "_timeline", "_column_changes"]
COLUMNS = [
    {"SourceColumn": "Id", "SourceDataType": "int", "IsPrimaryKey": True},
    {"SourceColumn": "Lsn", "SourceDataType": "int"},
]


def built(folder, target, objects):
    """A dbt project's folder, with the sources of these objects among its models."""
    (folder / "histc.yaml").write_text("Output: sql\nOrchestration: dbt\nScripts: [create, views]\n")
    for earlier in folder.glob("[0-9]*.yaml"):
        earlier.unlink()
    for number, (name, keys) in enumerate(objects.items()):
        definition = {"Connection": "erp", "DataPlatformObjectname": name, "Columns": COLUMNS, **keys}
        (folder / f"{number}.yaml").write_text(json.dumps(definition))
    histc(folder, "build", "--target", target)
    histc(folder, "build", "--target", target, "--check")
    (folder / "dbt/models").mkdir(parents=True, exist_ok=True)
    shutil.copy(folder / "sql" / target / "sources.yml", folder / "dbt/models")
    return folder / "dbt"


def relations(manifest):
    assert {source["source_name"] for source in manifest["sources"].values()} == {"histc"}
    return {source["name"]: source["relation_name"] for source in manifest["sources"].values()}


@pytest.mark.parametrize("target", ["tsql", "fabric"])
def test_awkward_names_stay_text(tmp_path, target):
    objects = {
        "plain": {"HistorySettings": {"SequenceColumns": "Lsn", "MaxRejectedRows": 1}},
        "jinja": {"HistoryTable": "[{% if x %}].[{# y #}].[{{ 1 + 1 }}: 'a' é]"},
        "yaml": {"HistoryTable": "[2025-01-01].[on].[1_0]"},
        "quotes": {"HistoryTable": '[a"b].[c]]d]'},
        "{{ var('x') }}": {},
        "plain_current": {"HistoryTable": "other.t"},
    }
    project = built(tmp_path, target, objects)
    (project / "models/live.sql").write_text("SELECT * FROM {{ source('histc', 'erp_jinja_current') }}")
    manifest = dbt.parse(project, target)

    spelt = {
        "erp_plain": '"models"."his"."erp_plain<>"',
        "erp_jinja": '"{% if x %}"."{# y #}"."{{ 1 + 1 }}: \'a\' é<>"',
        "erp_yaml": '"2025-01-01"."on"."1_0<>"',
        "erp_quotes": '"models".[a"b].[c]]d<>]',
        "erp_{{ var('x') }}": '"models"."his"."erp_{{ var(\'x\') }}<>"',
        "erp_plain_current": '"models"."other"."t<>"',
    }
    expected = {name + end: text.replace("<>", end) for name, text in spelt.items() for end in ["", *VIEWS]}
    expected |= {f"erp_plain{end}": spelt["erp_plain"].replace("<>", end) for end in ["_events", "_rejects"]}
    expected["erp_plain_current_"] = '"models"."his"."erp_plain_current"'
    assert relations(manifest) == expected
    assert manifest["nodes"]["model.peer.live"]["depends_on"]["nodes"] == ["source.peer.histc.erp_jinja_current"]


def test_partial_parsing_sees_a_change_in_any_schema(tmp_path):
    """dbt keeps its last parse in `target/`, and reads only what has changed since."""
    for step, schemas in enumerate(
        [
            {"a": "first", "z": "last"},
            {"a": "first", "b": "first", "z": "last"},
            {"a": "first", "b": "first", "y": "last", "z": "last"},
            {"a": "middle", "b": "first", "z": "last"},
            {"a": "last", "z": "last"},
            {"a": "first", "z": "last"},
        ]
    ):
        objects = {name: {"HistoryTable": f"{schema}.{name}"} for name, schema in schemas.items()}
        project = built(tmp_path, "tsql", objects)
        if not step:
            (project / "models/live.sql").write_text("SELECT * FROM {{ source('histc', 'erp_a') }}")
        manifest = dbt.parse(project, "tsql")
        expected = {f"erp_{name}{end}": schema for name, schema in schemas.items() for end in ["", *VIEWS]}
        assert {source["name"]: source["schema"] for source in manifest["sources"].values()} == expected
        assert manifest["nodes"]["model.peer.live"]["depends_on"]["nodes"] == ["source.peer.histc.erp_a"]
    # Only the first parse was a full one.
    log = (project / "logs/dbt.log").read_text()
    assert (log.count("Partial parsing enabled"), log.count("Unable to do partial parsing")) == (step, 1)


@pytest.mark.own_spark
def test_a_model_selects_from_a_source(tmp_path):
    project = built(tmp_path, "spark", {"orders": {"HistoryTable": "on.1_0"}})
    assert relations(dbt.parse(project, "spark")) == {f"erp_orders{end}": f"`on`.`1_0{end}`" for end in ["", *VIEWS]}

    (project / "models/live.sql").write_text("SELECT Lsn FROM {{ source('histc', 'erp_orders_current') }}")
    scripts = [tmp_path / "sql/spark" / name for name in ("_batch/create.sql", "erp_orders/create.sql")]
    scripts.append(tmp_path / "sql/spark/erp_orders/views.sql")
    statements = [each for script in scripts for each in script.read_text().split(";\n") if each.strip()]
    versions = "(1, 41, 1, 2, now(), now(), 0, 0), (1, 42, 2, 0, now(), now(), 1, 0)"
    show = ["show", "--quiet", "--output", "json", "--inline", "SELECT * FROM {{ ref('live') }}"]
    printed = dbt.play(project, [*statements, f"INSERT INTO `on`.`1_0` VALUES {versions}", ["run", "--quiet"], show])
    assert json.loads(printed) == {"show": [{"Lsn": 42}]}
