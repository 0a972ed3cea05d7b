"""The generated run.py, on an engine in place of its Spark session."""

import math
import re
import runpy
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from harness.engine import Engine, EngineError, Value
from harness.spark.process import SparkError


class Row(tuple[Value, ...]):
    """As much of pyspark's Row as run.py uses."""

    named: dict[str, Value]

    def __getitem__(self, key: Any) -> Any:
        return self.named[key] if isinstance(key, str) else super().__getitem__(key)

    def asDict(self) -> dict[str, Value]:
        return self.named


class ConnectError(EngineError):
    """As Spark Connect's client raises it: with the outermost message, and its causes only in the trace."""

    def __init__(self, error: SparkError) -> None:
        super().__init__(error.shown)
        self.server_trace = error.server_trace

    def getStackTrace(self) -> str:
        return self.server_trace


@dataclass
class RunnerSession:
    engine: Engine
    succeeded: list[str] = field(default_factory=list)

    def sql(self, statement: str) -> Any:
        try:
            results = self.engine.run(statement)
        except SparkError as error:
            raise ConnectError(error) if error.server_trace else error from None
        rows = []
        for result in results:
            for values in result.rows:
                rows.append(Row(values))
                rows[-1].named = dict(zip(result.columns, values, strict=True))
        self.succeeded.append(statement)
        return SimpleNamespace(collect=lambda: rows)


@dataclass
class Loaded:
    statement: str
    """The one that decided the load: `first load`, `load`, or `none` if the delivery needed no MERGE."""

    counts: list[int]
    is_repeated: bool


def load(engine: Engine, program: Path, batch_id: int, deliveries: dict[str, Any] | None = None) -> Loaded:
    """Loads the project's one table, without a log. In its place, `deliveries` remembers the last that was loaded."""
    runner = runpy.run_path(str(program))
    (name,) = runner["PROJECT"].tables
    last = runner["LastLoad"](ended=math.inf, deliveries={} if deliveries is None else deliveries)
    log = SimpleNamespace(last={name: last}, add=lambda _: None)
    session = RunnerSession(engine)
    (outcome,) = runner["Loading"](runner["Batch"](session, runner["PROJECT"], log, batch_id), name).run(False)
    if outcome.status != "succeeded":
        raise EngineError(outcome.message)
    last.deliveries[outcome.landing] = runner["LastDelivery"](outcome.fingerprint, outcome.state, outcome.delivered)
    merges = [statement for statement in session.succeeded if re.search("^MERGE", statement, re.MULTILINE)]
    statement = "none" if not merges else "load" if "WHEN MATCHED" in merges[0] else "first load"
    return Loaded(statement, outcome.counts, outcome.is_repeated)
