"""The Spark session that every tool shares, and the tools on it."""

import contextlib
import io
import os
import runpy
import statistics
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import projects
from pyspark.sql import SparkSession

from harness.dbt import write_project

THREADS = 4
WAREHOUSE = Path("warehouse").resolve()
SETTINGS = {
    "spark.master": f"local[{os.cpu_count()}]",
    "spark.driver.memory": "8g",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.warehouse.dir": str(WAREHOUSE),
    "spark.sql.session.timeZone": "UTC",
    # The defaults, 200 and 50, are for clusters.
    "spark.sql.shuffle.partitions": str(4 * (os.cpu_count() or 1)),
    "spark.databricks.delta.snapshotPartitions": str(os.cpu_count()),
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.log.level": "ERROR",
}


def start(class_path: str) -> Any:
    spark = SparkSession.builder.config(map=SETTINGS | {"spark.driver.extraClassPath": class_path}).getOrCreate()
    for schema in ("dbo", "snapshots"):
        spark.sql(f"CREATE SCHEMA {schema}")
    return spark


def jobs(spark: Any) -> int:
    """How many the session has started."""
    return int(spark.sparkContext._jsc.sc().dagScheduler().numTotalJobs())


@dataclass
class Timing:
    tables: float
    """The tables' own times, added up."""

    run: float
    """With all that the tool does once a run, but not its start-up and parsing."""


@dataclass
class Histc:
    """One build of histc, through its runner. Table `name` lands in dbo.bench_<name>."""

    spark: Any
    name: str
    program: str
    settings: Sequence[str] = ()
    has_key: bool = True

    def table(self, name: str) -> str:
        return f"{self.name}.bench_{name}"

    def define(self, names: Sequence[str], columns: Mapping[str, str], scope_column: str | None) -> None:
        folder = Path(f"{self.name}-{time.time_ns()}")
        folder.mkdir()
        # A run would take the tables of an earlier part for dropped or renamed ones.
        for table in ("Load_Execution", "histc_definitions"):
            self.spark.sql(f"DROP TABLE IF EXISTS {self.name}.{table}")
        (folder / "histc.yaml").write_text(f"History: {{Schema: {self.name}}}\nOutput: sql\nOrchestration: runner\n")
        for name in names:
            scope = scope_column and f"SELECT {scope_column} FROM dbo.bench_{name}"
            (folder / f"{name}.yaml").write_text(
                projects.histc_object(name, columns, scope, self.settings, self.has_key)
            )
        subprocess.run([self.program, "build", folder], check=True, stdout=subprocess.DEVNULL)
        self.output = folder / "sql/spark"
        self.runner = runpy.run_path(str(self.output / "run.py"))

    def load(self) -> Timing:
        started = time.perf_counter()
        with contextlib.redirect_stdout(io.StringIO()):
            batch = self.runner["run"](self.spark, self.runner["PROJECT"], parallel=THREADS)
        seconds = time.perf_counter() - started
        own = "sum(unix_micros(End_Date) - unix_micros(Start_Date)) / 1e6"
        logged = f"SELECT {own} FROM {self.name}.Load_Execution WHERE Batch_Execution_Id = {batch}"
        return Timing(self.spark.sql(logged).first()[0], seconds)

    def run_script(self, path: str) -> float:
        """As an orchestrator of the user's own would, statement by statement."""
        started = time.perf_counter()
        for statement in filter(str.strip, (self.output / path).read_text().split(";\n")):
            self.spark.sql(statement).collect()
        return time.perf_counter() - started


@dataclass
class Dbt:
    spark: Any
    name: str

    def table(self, name: str) -> str:
        return f"snapshots.{self.name}_{name}"

    def define(self, names: Sequence[str], columns: Mapping[str, str], scope_column: str | None) -> None:
        project = Path(f"{self.name}-{time.time_ns()}").resolve()
        config = projects.dbt_config(columns, "ignore" if scope_column else "invalidate")
        sources = {f"{self.name}_{name}": f"dbo.bench_{name}" for name in names}
        write_project(project, dict.fromkeys(sources, config), sources)
        self.flags = [*projects.dbt_flags(project), "--threads", str(THREADS)]

    def load(self) -> Timing:
        from dbt.cli.main import dbtRunner

        outcome: Any = dbtRunner().invoke(["snapshot", *self.flags])
        if not outcome.success:
            raise SystemExit(f"dbt failed: {outcome.exception or [each.message for each in outcome.result]}")
        return Timing(sum(each.execution_time for each in outcome.result), outcome.result.elapsed_time)


def report(what: str, seconds: Mapping[str, Sequence[float]]) -> float:
    """Prints each tool's median, and returns histc's."""
    medians = {tool: statistics.median(own) for tool, own in seconds.items()}
    for tool, own in seconds.items():
        ratio = "" if tool == "histc" else f"; histc is {medians[tool] / medians['histc']:.2f} times as fast"
        print(f"{what}: {tool} {medians[tool]:.1f} s ({', '.join(f'{each:.1f}' for each in own)}){ratio}", flush=True)
    return medians["histc"]
