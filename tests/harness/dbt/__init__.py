"""Real dbt: in session mode on Spark 3.5, and with no connection for SQL Server."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from harness import toolchain
from harness.spark.engine import FOR_A_FEW_ROWS
from harness.spark.process import SETTINGS

SCHEMA = "snapshots"
ON_SPARK = {"type": "spark", "method": "session", "host": "NA", "schema": SCHEMA, "threads": 3}
# Parsing connects to nothing.
ON_SQL_SERVER = {"type": "sqlserver", "driver": "NA", "host": "NA", "database": "models", "schema": SCHEMA}
CORE = "dbt-core==1.11.16"


def spark() -> toolchain.Spark:
    return toolchain.spark("3.5", CORE, "dbt-spark==1.11.0")


def start_project(folder: Path, output: Mapping[str, object] = ON_SPARK) -> None:
    project = {"name": "peer", "profile": "peer", "flags": {"send_anonymous_usage_stats": False}}
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "dbt_project.yml").write_text(json.dumps(project))
    (folder / "profiles.yml").write_text(json.dumps({"peer": {"target": "local", "outputs": {"local": output}}}))


def write_project(folder: Path, snapshots: Mapping[str, Mapping[str, object]], source: str | Mapping[str, str]) -> None:
    """One snapshot for each configuration, all of the table `source` or each of its own."""
    start_project(folder)
    (folder / "snapshots").mkdir()
    for name, config in snapshots.items():
        options = ", ".join(f"{key}={value!r}" for key, value in {"file_format": "delta", **config}.items())
        body = f"{{{{ config({options}) }}}}\nSELECT * FROM {source if isinstance(source, str) else source[name]}"
        (folder / f"snapshots/{name}.sql").write_text(f"{{% snapshot {name} %}}\n{body}\n{{% endsnapshot %}}\n")


def parse(folder: Path, target: str) -> Any:
    """The manifest of the models in `folder`, by the adapter for one of histc's targets."""
    start_project(folder, ON_SPARK if target == "spark" else ON_SQL_SERVER)
    tools = spark().python.parent if target == "spark" else toolchain.venv("dbt-tsql", CORE, "dbt-sqlserver==1.11.3")
    toolchain.call(tools / "dbt", "--warn-error", "parse", "--profiles-dir", ".", cwd=folder)
    return json.loads((folder / "target/manifest.json").read_text())


def snapshot_after_each(folder: Path, statements: Sequence[str]) -> Path:
    """Returns the folder of the Delta tables."""
    play(folder, [step for statement in statements for step in (statement, ["snapshot"])])
    return folder / f"warehouse/{SCHEMA}.db"


def play(folder: Path, steps: Sequence[str | list[str]]) -> str:
    """Runs statements, and lists of dbt's arguments, in a Spark of their own. Returns what dbt printed."""
    tool = spark()
    places = {"spark.driver.extraClassPath": tool.class_path, "spark.sql.warehouse.dir": str(folder / "warehouse")}
    work = json.dumps({"settings": SETTINGS | FOR_A_FEW_ROWS | places, "steps": list(steps)})
    command: list[str | Path] = [tool.python, "-P", Path(__file__).with_name("worker.py")]
    done = subprocess.run(command, input=work, text=True, capture_output=True, cwd=folder, env=tool.env)
    if done.returncode:
        raise toolchain.ToolError(f"dbt failed:\n{done.stdout[-4000:]}\n{done.stderr[-2000:]}")
    return done.stdout
