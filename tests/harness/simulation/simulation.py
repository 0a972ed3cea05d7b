"""What all kinds of source share: the definition as it changes, an operator who follows the messages, and erasure."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from random import Random
from typing import Any

from harness.engine import Row, Value

from .operators import NAME, ByRuns, Operator
from .source import CUSTOMERS, Source, Values, midnight

States = list[tuple[datetime, Row | None]]
"""What a key was from each time on. The first has no time."""


class Simulation(ABC):
    def __init__(self, seed: int, operator: Operator, days: int) -> None:
        self.random = random = Random(seed)
        self.operator, self.source, self.days = operator, Source(random), days
        self.types = {"id": "int", "customer": "int", "name": "varchar(20)", "v": "varchar(4)", "note": "int"}
        self.settings: dict[str, Any] = {}
        self.keys: dict[str, Any] = {}
        self.own_columns: list[dict[str, Any]] = []
        self.erased: set[int] = set()
        self.may_erase = True
        self.tally: Counter[str] = Counter()
        self.story: list[str] = []
        self.after_run: Callable[[], None] = lambda: None

    @abstractmethod
    def night(self, day: int) -> None: ...

    @abstractmethod
    def finish(self) -> None:
        """Delivers all that is left, and compares history with the source."""

    def play(self) -> Counter[str]:
        try:
            self.deploy()
            for day in range(self.days):
                self.story.append(f"day {day}")
                if day:
                    self.maybe_change_definition()
                self.source.live_through(day)
                self.night(day)
                if self.may_erase and self.happens(0.15, "erasures"):
                    self.erase()
            self.finish()
            assert not (findings := self.operator.audit()), findings
            self.search_for_erased()
        except Exception as error:
            error.add_note(f"in {self.operator.warehouse.folder}, after: {'; '.join(self.story)}")
            raise
        return self.tally + Counter(runs=self.operator.runs, simulations=1)

    def happens(self, chance: float, what: str) -> bool:
        if self.random.random() >= chance:
            return False
        self.note(what)
        return True

    def note(self, what: str) -> None:
        self.tally[what] += 1
        self.story.append(what)

    def deploy(self) -> None:
        is_keyed = "NoKey" not in self.keys
        columns: list[dict[str, Any]] = [
            {"SourceColumn": name, "SourceDataType": kind, "IsPrimaryKey": is_keyed and name == "id"}
            for name, kind in self.types.items()
        ]
        columns += [] if "note" in self.types else [{"SourceColumn": "note", "IsActive": False}]
        self.operator.deploy({**self.keys, "HistorySettings": self.settings, "Columns": columns + self.own_columns})

    def maybe_change_definition(self) -> None:
        if not self.source.has_long_values and self.happens(0.25, "values that are too long"):
            self.source.has_long_values = True
        if not self.source.has_extra and self.happens(0.2, "added columns"):
            self.source.has_extra = True
            self.add_column()
        elif "note" in self.types and self.happens(0.1, "removed columns"):
            del self.types["note"]
            self.deploy()
        elif self.types["customer"] == "int" and self.happens(0.15, "widenings"):
            self.types["customer"] = "bigint"
            self.deploy()

    def add_column(self) -> None:
        self.types["extra"] = "int"
        self.deploy()

    def widen(self) -> None:
        self.note("widenings")
        self.types["v"] = "varchar(10)"
        self.deploy()

    def erase(self) -> None:
        if "Personal" not in self.keys:
            self.keys["Personal"] = {"Subject": "customer", "By": "customer", "Columns": ["name"]}
            self.deploy()
        customer = self.random.randint(1, CUSTOMERS)
        self.operator.erase(customer)
        self.erased.add(customer)
        self.after_run()

    def run(self, date: datetime | None, is_again: bool = False, is_full: bool = False) -> None:
        """Loads what has landed, and does what each refusal says."""
        allows_deletes = False
        for _ in range(5):
            failure = self.operator.load(date, is_again, is_full, allows_deletes)
            self.after_run()
            if not failure:
                return
            self.note("refusals")
            is_again = True
            if "widen the type" in failure or "MaxRejectedRows" in failure:
                self.widen()
            elif "Allow_Mass_Delete" in failure:
                allows_deletes = True
            elif "set TimeZone: UTC" in failure:
                self.keys["TimeZone"] = "UTC"
                self.deploy()
            elif "begin a new batch" in failure:
                is_again, date = False, date and date + timedelta(minutes=1)
            else:
                self.follow(failure)
        raise AssertionError(f"the operator cannot get past this: {failure}")

    def follow(self, failure: str) -> None:
        raise AssertionError(f"the operator does not know what to do: {failure}")

    def roll_back(self) -> None:
        self.operator.roll_back(self.operator.batch_id)
        self.after_run()

    def batch_date(self, day: int) -> datetime:
        return midnight(day) + timedelta(hours=22)

    def land(self, table: str, rows: Sequence[Values], more: Sequence[str] = ()) -> None:
        columns = [*self.types, *(name for name in ("note", "extra") if name not in self.types), *more]
        self.operator.land(table, columns, self.random.sample(list(rows), len(rows)))

    def shown(self, row: Values) -> Row:
        """A row in today's columns, as history should have it."""
        is_erased = row["customer"] in self.erased
        return tuple(None if name == "name" and is_erased else row.get(name) for name in self.types)

    def history(self) -> dict[Value, States]:
        by_key: dict[Value, States] = {}
        versions: list[Any] = sorted(self.operator.rows(), key=lambda row: str(row["Row_Effective_Date"]))
        for row in versions:
            states = by_key.setdefault(row["id"], [])
            states.append((row["Row_Effective_Date"], tuple(row[name] for name in self.types)))
            states += [(row["Row_End_Date"], None)] if row["Row_Is_Deleted"] else []
        # Versions that differed in a column that has left, or in an erased value, stay apart.
        if "note" in self.types and not self.erased:
            for key, states in by_key.items():
                assert all(a[1] != b[1] for a, b in pairwise(states)), f"key {key!r} has a false version: {states}"
        return {key: merged(states) for key, states in by_key.items()}

    def truth(self) -> dict[Value, States]:
        timeline = self.source.timeline().items()
        found = {
            key: merged((time, row and self.shown(row) or None) for time, row in states) for key, states in timeline
        }
        return {key: states for key, states in found.items() if states}

    def search_for_erased(self) -> None:
        operator = self.operator
        tables = [NAME, *([f"{NAME}_events"] if self.is_feed else [])]
        tables += [f"{NAME}_rejects"] if "MaxRejectedRows" in self.settings else []
        tables += ["Load_Execution"] if isinstance(operator, ByRuns) else []
        texts = [str(operator.warehouse.rows(table)) for table in tables if self.erased] + operator.printed
        for customer in self.erased:
            assert not [text for text in texts if f"secret{customer}" in text], f"customer {customer} is still there"

    @property
    def is_feed(self) -> bool:
        return bool({"Feed", "SequenceColumns"} & self.settings.keys())


def merged(states: Iterable[tuple[datetime, Row | None]]) -> States:
    """Only the changes."""
    changes: States = []
    for time, row in states:
        if row != (changes[-1][1] if changes else None):
            changes.append((time if changes else datetime.min, row))
    return changes


def state_at(states: States, time: datetime) -> Row | None:
    return next((row for start, row in reversed(states) if start <= time), None)
