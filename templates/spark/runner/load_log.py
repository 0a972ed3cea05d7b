"""What became of each table's load, in Load_Execution and on the screen."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from project import Project
from statements import ask_or_create, cause, execute

CHANGES = ("inserted", "updated", "deleted", "reinstated")


@dataclass
class LastLoad:
    """What the log says of a table. One with no row there is taken as it is."""

    status: str = "succeeded"
    ended: float = 0
    succeeded_in: int = 0


@dataclass
class Outcome:
    batch_id: int
    table: str
    started: float
    status: str
    message: str = ""
    counts: list[int] = field(default_factory=list)
    ended: float = field(default_factory=time.time)
    rejected: int = 0
    # Why one of them was. It can quote a value, so it stays out of the log.
    reason: str = ""
    has_stored_events: bool = False


class Log:
    """Writes rows in few commits. If a run is killed first, the next finds its loads in history."""

    def __init__(self, spark: Any, project: Project) -> None:
        self.spark, self.project = spark, project
        columns = ask_or_create(spark, f"DESCRIBE QUERY SELECT * FROM {project.log}", project.create_log)
        if all(name != "Rows_Rejected" for name, *_ in columns):
            # Another run may be first. If the column stays away, the loads go on, and writing the log fails.
            with suppress(Exception):
                execute(spark, f"ALTER TABLE {project.log} ADD COLUMNS (Rows_Rejected BIGINT)")
        self.last = {name: LastLoad(*rest) for name, *rest in execute(spark, project.last_loads)}
        self.unwritten: list[Outcome] = []
        self.written_at = time.monotonic()
        self.error = ""

    def write(self) -> None:
        rows, self.unwritten, self.written_at = self.unwritten, [], time.monotonic()
        try:
            if rows:
                execute(self.spark, self.project.log_rows + ",\n".join(map(log_row, rows)))
        except Exception as error:
            # A delivery that is not loaded tonight may be gone tomorrow, so the loads go on.
            self.error = cause(error)


def log_row(outcome: Outcome) -> str:
    def text(value: str) -> str:
        return f"CAST(X'{value.encode(errors='replace').hex()}' AS STRING)" if value else "NULL"

    times = [f"timestamp_micros({round(seconds * 1e6)}L)" for seconds in (outcome.started, outcome.ended)]
    counts = [f"{count}L" for count in outcome.counts] or ["NULL"] * len(CHANGES)
    values = [f"{outcome.batch_id}L", text(outcome.table), *times, text(outcome.status), *counts, text(outcome.message)]
    values.append(f"{outcome.rejected}L" if outcome.status == "succeeded" else "NULL")
    return f"({', '.join(values)})"


def describe(outcome: Outcome) -> str:
    counts = ", ".join(f"{count} {CHANGES[at]}" for at, count in enumerate(outcome.counts))
    counts += f", {outcome.rejected} rejected" if counts and outcome.rejected else ""
    told = "; ".join(filter(None, [counts, outcome.message]))
    return f"{outcome.table} {outcome.status} in {outcome.ended - outcome.started:.0f} s: {told}"


def trouble(outcome: Outcome) -> str:
    if outcome.status != "succeeded":
        return f"{outcome.status}: {outcome.message}"
    rows = "1 row" if outcome.rejected == 1 else f"{outcome.rejected} rows, such as"
    return f"rejected {rows}: {outcome.reason}"
