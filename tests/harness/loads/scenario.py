"""Plays a scenario on an engine."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from harness.engine import Engine, EngineError, ResultSet, Row, TableName, Value
from harness.spark import Session, SparkEngine

from .scenario_file import Scenario, Step
from .table import (
    BIGINT,
    EVENT_COLUMNS,
    HIGH,
    HISTORY_COLUMNS,
    LOW,
    MOMENT,
    VIEW_COLUMNS,
    Batch,
    Rows,
    Table,
    assert_same,
    usual_date,
    with_phrases,
)
from .types import TEXT, Type


def play(engine: Engine, scenario: Scenario, folder: Path, histc: Path | None = None) -> None:
    if isinstance(engine, SparkEngine):
        own = engine.session
        zone, stock = scenario.session.get("zone", own.zone), scenario.session.get("stock") == "yes"
        engine = engine.using(Session(own.ansi, zone, stock))
    player = Player(Table(engine, scenario.definition(), folder, histc=histc), scenario)
    for number, step in enumerate(scenario.steps, 1):
        try:
            player.play(step)
        except Exception as error:
            error.add_note(f"in step {number} of '{scenario.name}', whose scripts are in {folder}")
            raise


def value(text: str | None, kind: Type) -> Value:
    """As `Type.parse`, and a moment may also have a short name."""
    return named_moment(text, kind) or kind.parse(text)


def named_moment(text: str | None, kind: Type) -> datetime | None:
    """`low`, `high`, `t3` for the usual date of batch 3, or `d3` for the third day of that year."""
    if not (text and kind.kind == "timestamp" and re.fullmatch(r"low|high|[td]\d+", text)):
        return None
    if text.startswith("d"):
        return datetime(2024, 12, 31) + timedelta(days=int(text[1:]))
    return {"low": LOW, "high": HIGH}.get(text) or usual_date(int(text[1:]))


def spelt_out(text: str | None, kind: Type) -> str | None:
    return f"{moment.isoformat()}Z" if (moment := named_moment(text, kind)) else text


def values(columns: Mapping[str, Type], rows: list[Any]) -> list[Row]:
    return [tuple(value(text, kind) for text, kind in zip(row, columns.values(), strict=True)) for row in rows]


class Player:
    def __init__(self, table: Table, scenario: Scenario) -> None:
        self.engine = table.engine
        self.scenario = scenario
        self.table = table
        self.last_batch = 0
        self.is_damaged = False

    def play(self, step: Step) -> None:
        scripts = self.scripts_of(step, self.prepare(step))
        if step.preview is not None:
            counts = self.table.no_changes | {change: int(count) for change, count in step.preview.items()}
            assert (found := self.table.preview()) == counts, f"preview.sql gives {found}, not {counts}"
        if step.bad_values is not None:
            bad = Counter(map(tuple, step.bad_values))
            assert_same(with_phrases(self.table.bad_values(), bad, [0, 3]), bad, "the result of rejects.sql")
        before = self.table.versions() if step.history == "unchanged" or step.interrupted else Rows()
        events_before = self.table.events() if step.events == "unchanged" else Rows()
        if step.refused:
            self.refuse(scripts, [step.refused] if isinstance(step.refused, str) else step.refused)
        elif step.stopped:
            (script,) = scripts
            self.table.run_until_written(script, step.stopped)
        else:
            stops = self.interrupt(scripts, step, before) if step.interrupted else []
            results = [result for script in scripts for result in self.engine.run(script)]
            if stops and not isinstance(self.engine, SparkEngine):
                whole = [stops[0], self.table.contents()]
                assert all(stop in whole for stop in stops), "a stop left only some of the tables written"
            if step.returns:
                self.check_result(results[0], step.returns)
        if step.history is not None:
            expected = before if step.history == "unchanged" else self.expected(step.history)
            assert_same(self.table.versions(), expected, "history")
        self.check_events(step.events, events_before)
        self.check_rejects(step.rejects)
        self.check_reports(step)
        # Too slow on Spark, where scenarios and the random loads ask for these in so many words.
        if step.delivers and scripts and not step.refused and not isinstance(self.engine, SparkEngine):
            self.check_promises(scripts)

    def prepare(self, step: Step) -> list[str]:
        """Sets the stage, and returns the migration to run, if any."""
        table = self.table
        if step.define is not None:
            self.scenario = replace(self.scenario, **step.define)
            table.define(self.scenario.definition())
        if step.batches is not None:
            table.replace_batches([self.batch(given) for given in step.batches])
        elif isinstance(step.batch, dict):
            table.begin(self.batch(step.batch))
        elif step.batch == "next" or (step.batch != "same" and step.delivers):
            table.begin(self.batch({}))
        for name, given in step.tables.items():
            columns = {column: Type(declared) for column, declared in given["columns"].items()}
            table.fill(table.named(name), columns, values(columns, given["rows"]))
        if step.plant is not None:
            columns = table.stored | HISTORY_COLUMNS
            self.engine.insert(table.history, list(columns), values(columns, step.plant))
            self.is_damaged = True
        for statement in step.damage:
            self.engine.run(f"{table.named(statement)};")
            self.is_damaged = True
        if step.deliver is not None:
            self.deliver(table.landing, step.deliver, step.landing, [])
        if step.full is not None:
            self.deliver(table.full_landing, step.full, step.landing, table.definition.placing)
        if step.migrate is None:
            return []
        is_needed = table.write_migration()
        assert step.migrate != "none" or not is_needed, "histc diff wrote a needless migration"
        return ["migrate"] if is_needed else []

    def batch(self, given: Mapping[str, str]) -> Batch:
        self.last_batch = int(given.get("id", self.last_batch + 1))
        date = value(given["at"], MOMENT) if "at" in given else usual_date(self.last_batch)
        assert isinstance(date, datetime)
        return Batch(self.last_batch, date, self.table.named(given["allows"]) if "allows" in given else None)

    def deliver(self, into: TableName, rows: list[Any], landing: Any, without: list[str]) -> None:
        declared = {c.source: c.type for c in self.table.definition.columns if c.source not in without}
        landing = landing or self.scenario.landing
        if isinstance(landing, str):
            columns = {"text": dict.fromkeys(declared, TEXT), "typed": declared}[landing]
        else:
            columns = declared | {name: Type(other) for name, other in landing.items()}
        kinds = (columns | declared).values()
        rows = [[spelt_out(text, kind) for text, kind in zip(row, kinds, strict=True)] for row in rows]
        self.table.fill(into, columns, values(columns, rows))

    def scripts_of(self, step: Step, migration: list[str]) -> list[str]:
        if step.rollback:
            return [self.table.rollback_script(None if step.rollback == "current" else int(step.rollback))]
        usual = ["reconcile"] if step.full is not None else self.scenario.run if step.delivers else []
        scripts = [self.table.script(name) for name in migration + (usual if step.run is None else step.run)]
        for parameter, given in self.scenario.parameters.items():
            scripts = [script.replace(parameter, given) for script in scripts]
        if self.engine.target == "tsql" and "dateformat" in self.scenario.session:
            return [f"SET DATEFORMAT {self.scenario.session['dateformat']};\n{script}" for script in scripts]
        return scripts

    def refuse(self, scripts: list[str], phrases: list[str]) -> None:
        assert scripts, "the step runs nothing that could be refused"
        for script in scripts:
            cause = self.table.refusal(script)
            for phrase in phrases:
                assert phrase in cause, f"the refusal lacks '{phrase}': {cause}"

    def interrupt(self, scripts: list[str], step: Step, before: Rows) -> list[dict[str, Rows]]:
        """Returns what the tables held at first, and after each stop."""
        (script,) = scripts
        after = self.expected(step.history)
        stops = [self.table.contents()]
        for count in range(1, self.engine.statement_count(script)):
            self.engine.run(script, stop_after=count)
            stops.append(self.table.contents())
            if (found := self.table.versions()) != before:
                assert_same(found, after, f"history, after only {count} statements,")
        return stops

    def expected(self, rows: list[Any]) -> Rows:
        columns = self.table.stored | HISTORY_COLUMNS
        return self.table.as_stored(columns, values(columns, rows))

    def check_result(self, result: ResultSet, row: list[str | None]) -> None:
        assert result.rows == [tuple(map(BIGINT.parse, row))], f"the result is {result.dicts()}, not {row}"

    def check_events(self, rows: Any, before: Rows) -> None:
        if rows is not None:
            columns = self.table.in_events | EVENT_COLUMNS
            expected = before if rows == "unchanged" else self.table.as_stored(columns, values(columns, rows))
            assert_same(self.table.events(), expected, "the events table")

    def check_rejects(self, rows: list[Any] | None) -> None:
        if rows is not None:
            expected = Counter((int(batch), *rest) for batch, *rest in rows)
            found = [(batch, *rest) for batch, _, *rest in self.table.rejects().elements()]
            assert_same(with_phrases(found, expected, [1, 2]), expected, "the rejects table")

    def check_reports(self, step: Step) -> None:
        if step.audit is not None:
            problems = Counter(row[:2] for row in self.table.audit())
            assert_same(problems, Counter(map(tuple, step.audit)), "the audit")
        for view, rows in step.views.items():
            columns = self.table.definition.stored | VIEW_COLUMNS[view]
            expected = self.table.as_stored(columns, values(columns, rows))
            assert_same(self.table.read(columns, f"_{view}"), expected, f"the view {view}")
        if step.believed:
            self.check_beliefs(step.believed)

    def check_beliefs(self, believed: Mapping[str, list[Any]]) -> None:
        columns = self.table.definition.stored | VIEW_COLUMNS["timeline"]
        timeline: list[Any] = list(self.table.read(columns, "_timeline").elements())
        valid = dict(list(columns.items())[:-2])
        for known, rows in believed.items():
            shown = Counter(row[:-2] for row in timeline if row[-2] <= value(known, MOMENT) < row[-1])
            assert_same(shown, self.table.as_stored(valid, values(valid, rows)), f"what was believed at {known}")

    def check_promises(self, scripts: list[str]) -> None:
        """After any load history is sound, and a second run changes nothing or is refused."""
        assert self.is_damaged or not (problems := self.table.audit()), f"the audit finds {problems}"
        before = self.table.contents()
        try:
            for script in scripts:
                self.engine.run(script)
        except EngineError as error:
            assert "has already" in str(error), f"a second run fails: {error}"
        for role, rows in self.table.contents().items():
            assert_same(rows, before[role], f"the {role} table, after a second run,")
