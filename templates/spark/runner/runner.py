"""Loads every table in one batch, and logs each in Load_Execution. It needs only Spark with Delta."""

import argparse
import random
import re
import sys
import time
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 1.0
LONGEST_MESSAGE = 2048
LOG_EVERY_SECONDS = 60.0
# Up to this size of history, asking whether anything changed costs far less than a MERGE that finds nothing.
SMALL_TABLE_BYTES = 16 << 20
# Spark 3.5 refuses to write an old date until it is told the calendar. This is the one that SQL Server uses.
CALENDAR_SETTINGS = ("spark.sql.parquet.datetimeRebaseModeInWrite", "spark.sql.parquet.int96RebaseModeInWrite")
CHANGES = ("inserted", "updated", "deleted", "reinstated")

# The loser of any of these has written nothing.
CONFLICT = re.compile(
    r"\b(Concurrent(Append|DeleteRead|DeleteDelete|Transaction|Write)|(Metadata|Protocol)Changed)Exception"
    r"|\[(DELTA_CONCURRENT_|DELTA_METADATA_CHANGED|DELTA_PROTOCOL_CHANGED|SCHEMA_ALREADY_EXISTS)"
)
MISSING = re.compile(r"\[(TABLE_OR_VIEW_NOT_FOUND|UNRESOLVED_COLUMN)")


@dataclass
class Table:
    history: str
    key: str
    landing: str
    declared: list[str]
    after: list[str]
    # Its schema, and then each table that it owns.
    create: list[str]
    # The statements of load.sql, in the order check, set_aside, load, apply_events.
    check: str
    load: str
    # These stand in for `load` where the table has them, while history is empty and while nothing has changed.
    first_load: str = ""
    preview: str = ""
    # Only a feed has these. Its `load` writes the events.
    events: str = ""
    apply_events: str = ""
    # Only a table with MaxRejectedRows has these.
    rejects: str = ""
    set_aside: str = ""
    count_rejects: str = ""

    def owned(self) -> list[str]:
        return [name for name in (self.history, self.events, self.rejects) if name]


@dataclass
class Project:
    batches: str
    log: str
    undeclared: str
    # Phrases of refusals: the first two, and then others with what to do about each.
    not_set_aside: str
    needs_new_batch: str
    advice: dict[str, str]
    create_batches: list[str]
    create_log: list[str]
    begin: str
    check_batch: str
    last_loads: str
    unlogged: str
    count: str
    count_feed: str
    log_rows: str
    # In the order of loading.
    tables: dict[str, Table] = field(default_factory=dict)
    # Those that have a FullLandingTable, with the statements of reconcile.sql.
    full_loads: dict[str, Table] = field(default_factory=dict)
    deployment: Any = None

    def add_full_load(self, name: str, **differences: Any) -> None:
        self.full_loads[name] = replace(self.tables[name], **differences)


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


class RunError(Exception):
    """The run could not start, or did not load every table."""


def run(
    spark: Any, project: Project, tables: Any = None, batch_id: Any = None, parallel: Any = 4, full: Any = False
) -> int:
    """Returns the batch's id. A pipeline may pass each argument as text."""
    names = chosen(project, tables)
    workers = positive("parallel", parallel)
    given = None if batch_id is None else positive("the batch id", batch_id)
    undeployed = project.deployment.before_loads(spark, names, workers)
    batch = Batch(spark, project, given, is_on(full))
    batch.undeployed = undeployed
    print(f"histc: batch {batch.id}: {len(names)} to load", flush=True)
    with old_dates_allowed(spark):
        outcomes = batch.load_all(names, workers)
    missing = [outcomes[name] for name in names if outcomes[name].status != "succeeded"]
    rejecting = [outcomes[name] for name in names if outcomes[name].status == "succeeded" and outcomes[name].rejected]
    for outcome in rejecting + missing:
        show(f"{outcome.table} {trouble(outcome)}\n  Next: {batch.next_step(outcome)}")
    problems = [f"did not load {', '.join(f'{each.table} ({each.status})' for each in missing)}"] if missing else []
    if batch.log.error:
        problems.append(f"could not write all of its log: {batch.log.error}")
    if problems:
        raise RunError(f"histc: batch {batch.id} {' and '.join(problems)}")
    but = f", but rows of {', '.join(each.table for each in rejecting)} were rejected" if rejecting else ""
    show(f"histc: batch {batch.id}: done{but}")
    return batch.id


def compact(spark: Any, project: Project, tables: Any = None) -> None:
    """Rewrites small files as large ones. The old files stay, so time travel reaches as far back as before."""
    owned = [table for name in chosen(project, tables) for table in project.tables[name].owned()]
    failed = []
    with old_dates_allowed(spark):
        for table in [*owned, project.batches, project.log]:
            try:
                before = execute(spark, f"DESCRIBE DETAIL {table}")[0]["numFiles"]
                execute(spark, f"OPTIMIZE {table}")
                show(f"{table}: {before} files, now {execute(spark, f'DESCRIBE DETAIL {table}')[0]['numFiles']}")
            except Exception as error:
                show(f"{table}: {cause(error)}")
                failed.append(table)
    if failed:
        raise RunError(f"histc: could not compact {', '.join(failed)}")


def chosen(project: Project, tables: Any) -> list[str]:
    if tables is None:
        return list(project.tables)
    listed = tables.split(",") if isinstance(tables, str) else tables
    wanted = {name.strip().lower(): name.strip() for name in listed if name.strip()}
    if not wanted:
        raise RunError("histc: the list of tables is empty: leave it out to load them all")
    if unknown := wanted.keys() - {name.lower() for name in project.tables}:
        raise RunError(f"histc: no table is named {', '.join(wanted[name] for name in sorted(unknown))}")
    return [name for name in project.tables if name.lower() in wanted]


def positive(what: str, value: Any) -> int:
    if not re.fullmatch(r"\s*0*[1-9][0-9]*\s*", str(value)):
        raise RunError(f"histc: {what} must be a positive whole number, not {value!r}")
    return int(value)


def is_on(flag: Any) -> bool:
    return str(flag).strip().lower() in ("true", "1", "yes")


@contextmanager
def old_dates_allowed(spark: Any) -> Iterator[None]:
    changed = []
    # Where the settings are locked, as on serverless Databricks, they are right already.
    with suppress(Exception):
        for setting in CALENDAR_SETTINGS:
            if spark.conf.get(setting) == "EXCEPTION":
                spark.conf.set(setting, "CORRECTED")
                changed.append(setting)
    try:
        yield
    finally:
        for setting in changed:
            spark.conf.set(setting, "EXCEPTION")


def ask_or_create(spark: Any, question: str, create: list[str]) -> list[Any]:
    """Creating takes a privilege even where there is nothing to create, so it waits until the question fails."""
    for statements in ([], create[1:]):
        with suppress(Exception):
            return [execute(spark, statement) for statement in [*statements, question]][-1]
    return [execute(spark, statement) for statement in [*create, question]][-1]


def last_batch(spark: Any, project: Project) -> int:
    question = f"SELECT greatest(max(Batch_Execution_Id), 0) FROM {project.batches}"
    return int(ask_or_create(spark, question, project.create_batches)[0][0])


def begin(spark: Any, project: Project) -> int:
    """Offers the next id until an offer is taken. Reading the highest id afterwards could give another run's."""
    while True:
        offered = last_batch(spark, project) + 1
        if execute(spark, project.begin, offered)[0]["num_inserted_rows"]:
            return offered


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


class Batch:
    def __init__(self, spark: Any, project: Project, given_id: Any, is_full: bool = False) -> None:
        self.spark, self.project, self.is_new = spark, project, given_id is None
        self.full_loads = project.full_loads if is_full else {}
        self.log = Log(spark, project)
        # Why AutoDeploy refused a table.
        self.undeployed: dict[str, str] = {}
        self.id: int = given_id or begin(spark, project)
        check = project.check_batch.replace("${batch_id}", str(self.id))
        # If not, each table's own load says why.
        self.is_sound = ask_or_create(spark, check, project.create_batches)[0][0] is None

    def load_all(self, names: list[str], workers: int) -> dict[str, Outcome]:
        try:
            with ThreadPoolExecutor(workers) as threads:
                return self.schedule(names, workers, threads)
        finally:
            self.log.write()

    def schedule(self, names: list[str], workers: int, threads: ThreadPoolExecutor) -> dict[str, Outcome]:
        tables = self.project.tables
        read = {name for table in tables.values() for name in table.after}
        statuses = {name: self.log.last.get(name, LastLoad()).status for name in read - set(names)}
        waiting = list(names)
        running: set[Future[list[Outcome]]] = set()
        outcomes: dict[str, Outcome] = {}
        while waiting or running:
            # Few at a time, so that a run that is interrupted has no queue to work off.
            ready = (name for name in list(waiting) if all(other in statuses for other in tables[name].after))
            for _, name in zip(range(workers - len(running)), ready):  # noqa: B905
                waiting.remove(name)
                stale = [other for other in tables[name].after if statuses[other] != "succeeded"]
                running.add(threads.submit(self.load, name, stale))
            done, running = wait(running, LOG_EVERY_SECONDS, FIRST_COMPLETED)
            is_urgent = False
            for *earlier, outcome in (future.result() for future in done):
                self.log.unwritten += [*earlier, outcome]
                outcomes[outcome.table], statuses[outcome.table] = outcome, outcome.status
                # History cannot show a failure, and a later run must not load this table's readers.
                is_urgent |= outcome.status != "succeeded" and outcome.table in read
                show(f"[{len(outcomes)}/{len(names)}] {describe(outcome)}")
            if is_urgent or time.monotonic() - self.log.written_at >= LOG_EVERY_SECONDS:
                self.log.write()
        return outcomes

    def load(self, name: str, stale: list[str]) -> list[Outcome]:
        """The loads of earlier runs that the log lacks, and then this one."""
        table, started = self.full_loads.get(name, self.project.tables[name]), time.time()
        if stale:
            message = f"histc: {name} reads the history of {', '.join(stale)}, whose last load did not succeed"
            return [Outcome(self.id, name, started, "skipped", message)]
        if name in self.undeployed:
            return [Outcome(self.id, name, started, "failed", self.undeployed[name])]
        earlier: list[Outcome] = []
        outcome, last = Outcome(self.id, name, started, "succeeded"), self.log.last.get(name, LastLoad())
        try:
            details = [ask_or_create(self.spark, f"DESCRIBE DETAIL {own}", table.create)[0] for own in table.owned()]
            modified = [detail["lastModified"].timestamp() if detail["numFiles"] else 0 for detail in details]
            if modified[0] > last.ended:
                earlier = self.unlogged(name, [], modified[0], "found in history: its own run did not log it")
            execute(self.spark, table.check)
            self.cheapest_load(table, details[0], outcome)
        except Exception as error:
            message = cause(error)
            message = f"histc: {table.history}: {message}" if MISSING.search(message) else message
            return [*earlier, replace(outcome, status="failed", message=message, ended=time.time())]
        # This load has also applied the events of any that stopped between its two commits.
        if table.events and modified[1] and (modified[1] > last.ended or last.status != "succeeded"):
            known = [self.id, *(each.batch_id for each in earlier)]
            with suppress(Exception):
                earlier += self.unlogged(name, known, started, f"finished by the load of batch {self.id}")
        note = "; ".join(filter(None, [outcome.message, self.undeclared(table)]))
        return [*earlier, replace(outcome, message=note, ended=time.time())]

    def undeclared(self, table: Table) -> str:
        declared = {name.lower() for name in table.declared}
        # The load has succeeded, whatever becomes of its note.
        with suppress(Exception):
            landed = [name for name, *_ in execute(self.spark, f"DESCRIBE QUERY SELECT * FROM {table.landing}")]
            if others := sorted((name for name in landed if name.lower() not in declared), key=str.lower):
                return self.project.undeclared + ", ".join(others)
        return ""

    def cheapest_load(self, table: Table, detail: Any, outcome: Outcome) -> None:
        """Gives the outcome its counts, or a note on why there are none."""
        expected = None
        # Only the whole load replaces the rejects of an earlier run of the batch.
        if table.first_load and not detail["numFiles"] and not self.rejected(table, self.id):
            # Whatever stops it, another load that came first included, the whole load has the last word.
            with suppress(Exception):
                outcome.counts = [execute(self.spark, table.first_load, self.id)[0]["num_inserted_rows"], 0, 0, 0]
                return
        elif table.preview and self.is_sound and detail["sizeInBytes"] <= SMALL_TABLE_BYTES:
            expected = [count for _, count in execute(self.spark, table.preview)]
            if not any(expected):
                outcome.counts = expected
                return
        # An earlier run of the same batch has had its own row in the log.
        before = [0] * len(CHANGES) if self.is_new else self.count(table, self.id)
        written = self.write(table, outcome)
        if not written["num_affected_rows"]:
            outcome.counts = [0] * len(CHANGES)
        elif expected and rows_written(*expected) == (written["num_inserted_rows"], written["num_updated_rows"]):
            outcome.counts = expected
        else:
            try:
                outcome.counts = [total - before[at] for at, total in enumerate(self.count(table, self.id))]
            except Exception as error:
                outcome.message = f"the changes could not be counted: {cause(error)}"

    def write(self, table: Table, outcome: Outcome) -> Any:
        """Returns the result of the statement that writes history."""
        # A new batch has no rejects to replace, so its delivery is read for them only once the load has met one.
        if table.set_aside and not self.is_new:
            self.set_aside(table, outcome)
        try:
            (written,) = execute(self.spark, table.load, self.id)
        except Exception as error:
            if not table.set_aside or self.project.not_set_aside not in cause(error):
                raise
            self.set_aside(table, outcome)
            (written,) = execute(self.spark, table.load, self.id)
        if table.apply_events:
            outcome.has_stored_events = True
            (written,) = execute(self.spark, table.apply_events, self.id)
        return written

    def set_aside(self, table: Table, outcome: Outcome) -> None:
        execute(self.spark, table.set_aside, self.id)
        outcome.rejected, outcome.reason = execute(self.spark, table.count_rejects, self.id)[0]

    def unlogged(self, name: str, known: list[int], when: float, note: str) -> list[Outcome]:
        """The loads that history shows since the table's last in the log, but for the `known` batches."""
        table, last = self.project.tables[name], self.log.last.get(name, LastLoad())
        query = self.project.unlogged.replace("${history}", table.history)
        found = []
        for batch in sorted({batch for (batch,) in execute(self.spark, query, last.succeeded_in or 0)} - set(known)):
            counts, rejected = self.count(table, batch), self.rejected(table, batch)
            found.append(Outcome(batch, name, when, "succeeded", note, counts, when, rejected))
        return found

    def rejected(self, table: Table, batch_id: int) -> int:
        return int(execute(self.spark, table.count_rejects, batch_id)[0][0]) if table.rejects else 0

    def count(self, table: Table, batch_id: int) -> list[int]:
        query = self.project.count_feed if table.events else self.project.count
        query = query.replace("${history}", table.history).replace("${key}", table.key)
        return list(execute(self.spark, query, batch_id)[0])

    def next_step(self, outcome: Outcome) -> str:
        table = self.project.tables[outcome.table]
        anew = f"--tables {outcome.table}{' --full' if outcome.table in self.full_loads else ''}"
        again = f"run again with --batch-id {self.id} {anew}"
        if outcome.status == "succeeded":
            lack = "History lacks these events" if table.events else "Their keys are as they were"
            found = f"see {table.rejects} where Batch_Execution_Id = {self.id}. {lack}"
            return f"{found} until a delivery has them mended: land it, and run with {anew}"
        if outcome.status == "skipped":
            return f"load the table that it reads, and then {again}"
        if outcome.has_stored_events:
            return f"its events are stored, and any later load brings history up to them. Mend the cause, and {again}"
        if self.project.needs_new_batch in outcome.message:
            return f"run again with {anew}, which begins a new batch"
        advice = next(advice for phrase, advice in self.project.advice.items() if phrase in outcome.message)
        return f"history is as it was. {advice}, and {again}"


def rows_written(inserted: int, updated: int, deleted: int, reinstated: int) -> tuple[int, int]:
    """How many versions these changes open, and how many they end."""
    return inserted + updated + reinstated, updated + deleted + reinstated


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


def show(line: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def execute(spark: Any, statement: str, batch_id: int = 0) -> list[Any]:
    """Collects the result, since Spark runs a check only when its rows are asked for."""
    attempt = 1
    while True:
        try:
            return list(spark.sql(statement.replace("${batch_id}", str(batch_id))).collect())
        except Exception as error:
            message = cause(error)
            is_conflict = not message.startswith("histc: ") and CONFLICT.search(f"{type(error).__name__} {message}")
            if not is_conflict or attempt == ATTEMPTS:
                raise
        print(f"histc: trying again after a write conflict: {message.encode('ascii', 'replace').decode()}", flush=True)
        time.sleep(FIRST_PAUSE_SECONDS * 2 ** (attempt - 1) * random.uniform(0.5, 1.5))
        attempt += 1


def cause(error: Exception) -> str:
    """The innermost message. The outer ones can quote the statement, and so every refusal that it holds."""
    inner = getattr(error, "java_exception", None) or getattr(error, "_origin", None)
    while inner is not None and inner.getCause() is not None:
        inner = inner.getCause()
    first, *rest = (str(error if inner is None else inner.toString()).strip() or repr(error)).splitlines()
    # Fabric's native engine gives the text on a later line.
    for line in [first, *(line for line in rest if line.lstrip().startswith("Reason:"))]:
        if refusal := re.search(r"(?:^|: |\] )(histc: .*?)(?: SQLSTATE: \w+)?$", line):
            return refusal[1][:LONGEST_MESSAGE]
    return first[:LONGEST_MESSAGE]


def main(project: Project) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", help="load only these, with commas between them")
    parser.add_argument("--batch-id", help="load in this batch, instead of beginning one")
    parser.add_argument("--parallel", default=4, help="how many tables load at once (default: 4)")
    parser.add_argument("--full", action="store_true", help="load each table that has a FullLandingTable from that")
    parser.add_argument("--maintain", action="store_true", help="load nothing, and compact the tables and the log")
    parser.add_argument("--deploy", action="store_true", help="load nothing, and bring the tables to their definitions")
    parser.add_argument("--dry-run", action="store_true", help="with --deploy: only print the statements")
    parser.add_argument("--confirm", metavar="TABLES", help="with --deploy: nothing in these is a rename")
    options = parser.parse_args()
    if (options.dry_run or options.confirm) and not options.deploy:
        parser.error("--dry-run and --confirm go with --deploy")

    from pyspark.sql import SparkSession

    spark = SparkSession.builder.getOrCreate()
    try:
        if options.deploy:
            project.deployment.deploy(spark, options.tables, options.dry_run, options.confirm, options.parallel)
        elif options.maintain:
            compact(spark, project, options.tables)
        else:
            run(spark, project, options.tables, options.batch_id, options.parallel, options.full)
    except RunError as error:
        sys.exit(str(error))
