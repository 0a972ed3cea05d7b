"""A whole run as each target has it: run.py on Spark, and load_all elsewhere."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.deploying import Warehouse, install_procedures, runner_of
from harness.engine import Engine, EngineError
from harness.spark.runner import RunnerSession


@dataclass
class Ran:
    printed: list[str]
    error: str

    @property
    def text(self) -> str:
        return "\n".join([*self.printed, self.error])


def command(engine: Any, output: Path, schema: str, **options: Any) -> Ran:
    """The options are the notebook's parameters. The procedures must be installed."""
    if engine.target == "spark":
        runner, shown = runner_of(output)
        try:
            runner["command"](RunnerSession(engine), runner["PROJECT"], **options)
        except runner["RunError"] as error:
            return Ran(shown, str(error))
        return Ran(shown, "")

    def literal(value: Any) -> str:
        return f"{value:d}" if isinstance(value, int) else "N'{}'".format(str(value).replace("'", "''"))

    given = {name.title().replace("_", ""): literal(value) for name, value in options.items() if value is not None}
    try:
        results = engine.execute(f"EXEC {schema}.load_all {', '.join(f'@{n} = {v}' for n, v in given.items())};")
    except EngineError as error:
        return Ran(list(engine.session.messages), str(error))
    rows = [" ".join(map(str, row)) for result in results or [] for row in result.rows]
    return Ran([*rows, *engine.session.messages], "")


def run_all(
    engine: Engine, output: Path, schema: str, batch_id: int | None = None, tables: str = "", full: bool = False
) -> list[str]:
    """The lines that it printed about its tables' troubles, and then its error if it failed."""
    if engine.target != "spark":
        install_procedures(engine, output)
    ran = command(engine, output, schema, tables=tables or None, batch_id=batch_id, full=full)
    lines = ran.text.strip().splitlines()
    return [line for line in lines if not line.startswith(("[", "histc: nothing new")) and ": done" not in line]


class Runs(Warehouse):
    """A project that is deployed, and then run by its commands."""

    is_installed = False

    def start(self, **objects: Mapping[str, Any]) -> None:
        self.define(None, **objects)
        self.deploy()
        self.is_installed = False

    def run(self, **options: Any) -> Ran:
        if not self.is_installed and self.engine.target != "spark":
            self.install()
        return command(self.engine, self.output, self.schema, **options)

    def install(self) -> None:
        """A procedure can be created before its landing tables, but the binder needs them."""
        tables = json.loads((self.output / "manifest.json").read_text())["tables"]
        names = [table[key] for table in tables for key in ("landing", "full_landing") if table.get(key)]
        if all(name.split(".")[-1].strip("[]") in self.landed for name in names):
            install_procedures(self.engine, self.output)
        else:
            self.engine.execute((self.output / "procedures.sql").read_text())  # type: ignore[attr-defined]
        self.is_installed = True

    def succeed(self, **options: Any) -> str:
        ran = self.run(**options)
        assert not ran.error, ran.text
        return ran.text
