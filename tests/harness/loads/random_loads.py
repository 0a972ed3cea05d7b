"""A seeded sequence of loads, rollbacks and migrations, on an engine and in the model at once."""

from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from harness.engine import Engine, TableName, Value
from harness.engines import FAR_EAST, FAR_WEST
from harness.spark import Session, SparkEngine, runner

from .definition import Column, Definition
from .feed_model import FeedModel
from .model import Model
from .random_definition import OPEN_PERIODS, follow_columns, random_definition, value_column
from .random_source import Source
from .random_values import EVERY_TYPE, as_text
from .rules import InvalidValue, Record, Refused, Rules
from .table import HIGH, HISTORY_COLUMNS, LOW, NO_CHANGES, VIEW_COLUMNS, Batch, Table, assert_same, usual_date
from .types import TEXT, Type

LOADS = 10
WIDER = {
    "tinyint": "int",
    "smallint": "int",
    "int": "bigint",
    "decimal(7,2)": "decimal(12,4)",
    "varchar(8)": "varchar(20)",
    "nvarchar(8)": "nvarchar(max)",
    "datetime2(0)": "datetime2(3)",
}


def play(kind: type["Sequence"], engine: Engine, seed: int, folder: Path, histc: Path | None = None) -> Counter[str]:
    """Returns how often each thing happened."""
    if isinstance(engine, SparkEngine):
        zone = ["UTC", FAR_EAST, FAR_WEST][seed % 3]
        engine = engine.using(Session(ansi=seed % 2 == 1, zone=zone, stock=seed % 10 == 7))
    sequence = kind(engine, seed, folder, histc)
    try:
        while not sequence.is_over:
            sequence.step()
        sequence.compare_views()
    except Exception as error:
        error.add_note(f"seed {seed}, with scripts in {folder}, after:\n  " + "\n  ".join(sequence.steps))
        raise
    return sequence.tally


class Sequence:
    def __init__(self, engine: Engine, seed: int, folder: Path, histc: Path | None) -> None:
        self.random = Random(seed)
        definition, rules, self.source = self.invent(seed)
        self.uses_runner = isinstance(engine, SparkEngine) and seed % 2 == seed // 10 % 2
        if self.uses_runner:
            definition = replace(definition, arguments=["--orchestration", "runner"])
        self.model: Model | FeedModel = FeedModel(rules) if definition.is_feed else Model(rules)
        self.table = Table(engine, definition, folder, histc=histc)
        self.table.fill(self.table.named("dbo.open_<name>"), {"p": Type("int")}, [[p] for p in OPEN_PERIODS])
        self.table.run("views")
        self.sources = {column.name: column.source for column in definition.columns}
        self.batches: list[Batch] = []
        self.landing: list[Record] = []
        self.landed: list[Record] | None = None
        self.known_deliveries: dict[str, Any] = {}
        self.steps: list[str] = []
        self.tally: Counter[str] = Counter()

    def invent(self, seed: int) -> tuple[Definition, Rules, Source]:
        definition, rules = random_definition(self.random, seed)
        return definition, rules, Source(self.random, definition.columns)

    @property
    def is_over(self) -> bool:
        return self.tally["loads"] >= LOADS

    def odds(self) -> dict[Callable[[], None], int]:
        return {self.next_batch: 14, self.retry: 2, self.redeliver: 1, self.rollback: 2, self.migrate: 2}

    def step(self) -> None:
        odds = self.odds()
        (action,) = self.random.choices(list(odds), list(odds.values())) if self.batches else [self.next_batch]
        self.steps.append(action.__name__)
        action()

    def next_batch(self) -> None:
        self.begin()
        self.redeliver()

    def begin(self) -> None:
        number = len(self.batches) + 1
        date = usual_date(number - self.random.choices([0, 1, 2], [18, 1, 1])[0])
        self.batches.append(Batch(number, date, self.table.name if self.random.random() < 0.4 else None))
        self.table.begin(self.batches[-1])

    def redeliver(self) -> None:
        self.landing = self.spoilt(self.source.delivery(len(self.batches)))
        self.retry()

    def spoilt(self, rows: list[Record]) -> list[Record]:
        return self.source.spoil(rows) if rows and self.random.random() < 0.1 else rows

    def retry(self) -> None:
        # Landed anew, a delivery has other spellings, and the runner would not know it again.
        if not (self.uses_runner and self.landed is self.landing):
            self.fill(self.table.landing, list(self.table.definition.columns), self.landing)
        self.landed = self.landing
        self.tally["loads"] += 1
        if self.uses_runner:
            return self.retry_through_the_runner()
        in_two_steps = self.random.random() < 0.15 and self.table.has_script("delete")
        self.steps[-1] += f" in {self.batches[-1]}" + ", in two steps" * in_two_steps
        counts = self.preview()
        scripts = [self.table.script(name) for name in (["delete", "merge"] if in_two_steps else ["load"])]
        if self.attempt(lambda: self.model.load(self.landing, self.batches[-1]), scripts):
            self.tally.update(counts)

    def preview(self) -> Counter[str]:
        try:
            counts = self.model.preview(self.landing)
        except Refused as refused:
            self.expect_refusal(self.table.script("preview"), refused)
            return Counter()
        found = self.table.preview()
        assert found == self.table.no_changes | counts, f"preview.sql gives {found}, not {counts}"
        return counts

    def retry_through_the_runner(self) -> None:
        batch = self.batches[-1]
        self.steps[-1] += f" in {batch}, through the runner"
        load = partial(runner.load, self.table.engine, self.table.output / "run.py", batch.id, self.known_deliveries)
        is_new = self.table.engine.run(f"DESCRIBE DETAIL {'.'.join(self.table.history)}")[0].dicts()[0]["numFiles"] == 0
        try:
            before = deepcopy(self.model)
            self.model.load(self.landing, batch)
        except Refused as refused:
            self.tally["refusals"] += 1
            return self.expect_refusal(load, refused)
        changes = before.preview(self.landing)
        loaded = load()
        statement, counts = loaded.statement, loaded.counts
        cheapest = ["first load" if is_new else "load"]
        if loaded.is_repeated and not changes:
            cheapest = ["none", *cheapest] if is_new else ["none"]
        assert statement in cheapest, f"the runner took the statement {statement}, not {cheapest}"
        assert counts == [changes[change] for change in NO_CHANGES], f"the runner counts {counts}, not {changes}"
        self.tally.update(changes + Counter([f"runner's statement {statement}"]))
        self.compare()

    def rollback(self) -> None:
        chosen = self.random.choice([None, None, self.random.choice(self.batches).id])
        self.steps[-1] += f" of {chosen}"
        self.tally["rollbacks"] += 1
        self.undo(chosen or len(self.batches), self.table.rollback_script(chosen))

    def undo(self, batch_id: int, script: str) -> None:
        self.attempt(lambda: self.model.rollback(batch_id), [script])

    def migrate(self) -> None:
        random, columns = self.random, list(self.table.definition.columns)
        narrow = [column for column in columns if column.type.declared in WIDER]
        spare = [column for column in columns if column.source[1:].isdigit()]
        action = random.choice(["add", *["widen"] * bool(narrow), *["remove"] * bool(spare)])
        if action == "add":
            added = value_column(random, f"c{len(self.sources)}", random.choice(EVERY_TYPE))
            columns.insert(random.randrange(len(columns)), added)
            self.sources[added.name] = added.source
        elif action == "widen":
            column = random.choice(narrow)
            columns[columns.index(column)] = replace(column, type=Type(WIDER[column.type.declared]))
        else:
            columns.remove(random.choice(spare))
        self.steps[-1] += f": {action}"
        self.tally["migrations"] += 1
        self.deploy(replace(self.table.definition, columns=columns))

    def deploy(self, definition: Definition) -> None:
        self.table.define(definition)
        if self.table.write_migration():
            self.table.run("migrate")
        self.table.run("views")
        follow_columns(self.model.rules, definition.columns)
        self.source.follow(definition.columns)
        self.landing = self.source.delivery(len(self.batches))
        self.compare()

    def fill(self, table: TableName, columns: list[Column], landing: list[Record]) -> list[dict[str, Value]]:
        """All text, all typed, or some of each. Returns what each row holds in the columns that are text."""
        random, target = self.random, self.table.engine.target
        share = random.choice([0, 0, 0.5, 1])
        typed = {
            column.source
            for column in columns
            if random.random() < share and not any(isinstance(row[column.source], InvalidValue) for row in landing)
        }
        texts: list[dict[str, Value]] = [
            {c.source: as_text(random, row[c.source], c) for c in columns if c.source not in typed} for row in landing
        ]
        rows = [
            [c.type.stored(fit(row[c.source]), target) if c.source in typed else text[c.source] for c in columns]
            for row, text in zip(landing, texts, strict=True)
        ]
        random.shuffle(rows)
        self.table.fill(table, {c.source: c.type if c.source in typed else TEXT for c in columns}, rows)
        return texts

    def attempt(self, in_model: Callable[[], object], scripts: list[str]) -> bool:
        try:
            in_model()
        except Refused as refused:
            self.expect_refusal(scripts[0], refused)
            self.tally["refusals"] += 1
            return False
        for script in scripts:
            self.table.engine.run(script)
        self.compare()
        return True

    def expect_refusal(self, script: str | Callable[[], object], refused: Refused) -> None:
        self.steps.append(f"(the model refuses: {refused})")
        cause = self.table.refusal(script)
        assert any(phrase in cause for phrase in refused.args), f"refused for another cause than {refused}: {cause}"

    def compare(self) -> None:
        table = self.table
        rows = [
            (
                *self.values(v.values, list(self.compared_columns())),
                v.inserted,
                v.updated,
                v.start,
                v.end,
                v.is_latest,
                v.is_deleted,
            )
            for v in self.model.versions()
        ]
        columns = self.compared_columns() | HISTORY_COLUMNS
        assert_same(table.read(columns), table.as_stored(columns, rows), "history")
        assert not (problems := table.audit()), f"the audit finds {problems}"
        # On Spark only at the end: the timeline then still tells of every batch that was not rolled back.
        if not isinstance(table.engine, SparkEngine):
            self.compare_views()

    def compared_columns(self) -> dict[str, Type]:
        return self.table.stored

    def compare_views(self) -> None:
        """The timeline at, and just before, every batch and every moment at which it has a belief start or end."""
        stored = self.table.definition.stored
        columns = stored | VIEW_COLUMNS["timeline"]
        timeline: list[Any] = list(self.table.read(columns, "_timeline").elements())
        edges = {LOW, *(batch.date for batch in self.batches), *(edge for row in timeline for edge in row[-2:])}
        for known in sorted((edges | {edge - timedelta(microseconds=1) for edge in edges}) - {HIGH}):
            shown = Counter(row[:-2] for row in timeline if row[-2] <= known < row[-1])
            believed = [(*self.values(v.values, list(stored)), v.start, v.end) for v in self.model.believed(known)]
            expected = self.table.as_stored(dict(list(columns.items())[:-2]), believed)
            assert_same(shown, expected, f"what was believed at {known}")

    def values(self, row: Record, names: list[str]) -> list[Value]:
        return [fit(row.get(self.sources[name])) for name in names]


def fit(value: Value | InvalidValue) -> Value:
    assert not isinstance(value, InvalidValue)
    return value
