"""Today's loads against the release's and dbt's snapshots. compare.py starts this in the Spark's own environment."""

import json
import shutil
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import session
import workloads
from session import WAREHOUSE, Dbt, Histc, report
from settings import Settings
from workloads import WORKLOADS, Workload

Tool = Histc | Dbt


@dataclass
class Bench:
    spark: Any
    tools: dict[str, Tool]
    days: int
    first_loads: dict[tuple[object, ...], Path] = field(default_factory=dict)

    def attach(self, table: str, location: Path) -> None:
        self.spark.sql(f"DROP TABLE IF EXISTS {table}")
        self.spark.sql(f"CREATE TABLE {table} USING DELTA LOCATION '{location}'")
        # Reading the log is no part of any tool's work.
        self.spark.sql(f"SELECT * FROM {table} LIMIT 1").collect()

    def deliver(self, name: str, width: int, rows: int, day: int, scope_column: str | None = None) -> None:
        self.land(name, f"{name}-{day}-{scope_column}", workloads.delivery(width, rows, day, scope_column))

    def land(self, name: str, label: str, query: str) -> None:
        location = Path("deliveries", label).resolve()
        if not location.exists():
            self.spark.sql(query).write.format("delta").save(str(location))
        self.attach(f"dbo.bench_{name}", location)

    def start(self, workload: Workload, tools: list[Tool], names: list[str], rows: int) -> None:
        """Gives each tool's tables their first load, or a copy of the one that it has made of the same rows."""
        seconds = {}
        for name in names:
            self.deliver(name, workload.width, rows, day=0)
        for tool in tools:
            # The release lays a first load out by its scope.
            key = (tool.name.removesuffix("_dv"), *names, tool.name == "released" and workload.scope_column)
            schema, table = tool.table(names[0]).split(".")
            kept = WAREHOUSE / f"kept-{len(self.first_loads)}"
            if original := self.first_loads.get(key):
                self.attach(f"{schema}.{table}", shutil.copytree(original, WAREHOUSE / f"{workload.name}-{tool.name}"))
            else:
                self.spark.sql(f"DROP TABLE IF EXISTS {schema}.{table}")
                timing = tool.load()
                seconds[tool.name] = [timing.run if len(names) > 1 else timing.tables]
                self.first_loads[key] = shutil.copytree(WAREHOUSE / f"{schema}.db" / table, kept)
            if tool.name == "dbt_dv":
                self.spark.sql(f"ALTER TABLE {schema}.{table} SET TBLPROPERTIES (delta.enableDeletionVectors = true)")
        if "histc" in seconds:
            report(f"{workload.name}, first load", seconds)

    def versions(self, tool: Tool, name: str, width: int) -> tuple[int, int]:
        """The number of versions, and a checksum of their values and of which are open."""
        is_open = "dbt_valid_to IS NULL" if isinstance(tool, Dbt) else "Updated_Batch_Execution_Id = 0"
        checksum = f"sum(decimal(xxhash64({', '.join(workloads.columns(width))}, {is_open}) % 1000000000))"
        count, total = self.spark.sql(f"SELECT count(*), {checksum} FROM {tool.table(name)}").first()
        return count, int(total)

    def measure(self, workload: Workload, all_rows: int) -> float:
        rows = workload.rows or all_rows
        names = [f"t{workload.width}_{rows}_{number}_of_{workload.tables}" for number in range(workload.tables)]
        tools = [self.tools[name] for name in ("histc", *workload.rivals) if name in self.tools]
        columns = {name: declared for name, (declared, _) in workloads.columns(workload.width).items()}
        part = None if workload.delivers_all else workload.scope_column
        for tool in tools:
            tool.define(names, columns, workload.scope_column if isinstance(tool, Histc) else part)
        self.start(workload, tools, names, rows)
        seconds: dict[str, list[float]] = {tool.name: [] for tool in tools}
        jobs: dict[str, list[int]] = defaultdict(list)
        # The first night of small tables only warms each tool up.
        warming = int(len(names) > 1)
        for day in range(1, warming + self.days + 1):
            for number, name in enumerate(names):
                if number < workload.changed_tables:
                    self.deliver(name, workload.width, rows, day, part)
                else:
                    self.land(name, f"{name}-again-{day}", workloads.delivery(workload.width, rows, 0, None))
            # The first tool reads the delivery and compiles code for the others, so they take turns.
            for tool in tools[day % len(tools) :] + tools[: day % len(tools)]:
                jobs_before, timing = session.jobs(self.spark), tool.load()
                seconds[tool.name].append(timing.run if len(names) > 1 else timing.tables)
                jobs[tool.name].append(session.jobs(self.spark) - jobs_before)
        median = report(workload.name, {name: own[warming:] for name, own in seconds.items()})
        print(f"{workload.name}: Spark jobs on the last day: {', '.join(f'{n} {own[-1]}' for n, own in jobs.items())}")
        # With deletes ignored, dbt keeps other versions by design.
        alike = [tool for tool in tools if isinstance(tool, Histc) or not part]
        if len(found := {self.versions(tool, names[0], workload.width) for tool in alike}) > 1:
            raise SystemExit(f"{workload.name}: the tools end with other versions: {found}")
        print(f"{workload.name}: {', '.join(tool.name for tool in alike)} end with {found.pop()[0]} equal versions")
        return median

    def maintain(self, loads: int) -> None:
        """A small table after many loads, before and after `--maintain`."""
        histc, name, width, rows = self.tools["histc"], "aged", 15, 5000
        assert isinstance(histc, Histc)
        histc.define([name], {column: declared for column, (declared, _) in workloads.columns(width).items()}, None)
        project, execute = histc.runner["PROJECT"], histc.runner["execute"]

        def deliver(day: int) -> None:
            self.spark.sql(f"CREATE OR REPLACE VIEW dbo.bench_{name} AS {workloads.delivery(width, rows, day, None)}")

        def measure(when: str, days: range) -> None:
            files = self.spark.sql(f"DESCRIBE DETAIL {histc.table(name)}").first()["numFiles"]
            seconds = []
            for day in days:
                deliver(day)
                seconds.append(histc.load().tables)
            report(f"maintain, {when}, {files} files", {"histc": seconds})

        deliver(0)
        histc.load()
        # Only history's files matter here, so these loads go without the runner, in batches that are all there.
        first = self.spark.sql(f"SELECT max(Batch_Execution_Id) FROM {project.batches}").first()[0]
        dated = f"SELECT {first} + id, timestamp_micros(unix_micros(now()) + id), NULL FROM range(1, {loads}, 1, 1)"
        self.spark.sql(f"INSERT INTO {project.batches} {dated}")
        for day in range(1, loads - 1):
            deliver(day)
            execute(self.spark, project.tables[f"bench_{name}"].load, first + day)
        deliver(loads - 1)
        histc.load()
        measure(f"after {loads} loads", range(loads, loads + self.days))
        histc.runner["compact"](self.spark, project)
        measure("compacted", range(loads + self.days, loads + 2 * self.days))


def main(class_path: str, programs: dict[str, str], rivals: list[str], rows: int, days: int, chosen: list[str]) -> None:
    spark = session.start(class_path)
    tools: list[Tool] = [Histc(spark, name, program) for name, program in programs.items()]
    tools += [Dbt(spark, name) for name in ("dbt", "dbt_dv") if name in rivals]
    for name in programs:
        spark.sql(f"CREATE SCHEMA {name}")
    bench = Bench(spark, {tool.name: tool for tool in tools}, days)
    seconds = {workload.name: bench.measure(workload, rows) for workload in WORKLOADS if workload.name in chosen}
    settings = Settings(spark, programs["histc"], rows, days, bench.land)
    if "feed" in chosen:
        seconds["feed"] = settings.feed()
    if "rejects" in chosen:
        settings.rejects()
    if "keyless" in chosen:
        settings.keyless()
    if "feed" in seconds and "newest" in seconds:
        print(f"a feed's 1% takes {seconds['feed'] / seconds['newest']:.2f} times as long as a snapshot's 5%")
    if "covered" in seconds and "full" in seconds:
        print(f"a scope that covers every row takes {seconds['covered'] / seconds['full']:.2f} times as long as none")
    if "maintain" in chosen:
        bench.maintain(loads=100)


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
