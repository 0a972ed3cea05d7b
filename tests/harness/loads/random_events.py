"""A source that sends its changes late, twice, in any order and with dates that may be wrong."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from random import Random

from harness.engine import Value

from .definition import Column
from .random_source import Source
from .rules import Record
from .table import usual_date

TICKS_IN_A_DAY = 12


def moment(tick: int) -> datetime:
    """A day's last tick is the date of its batch."""
    return usual_date(0) + timedelta(days=1) * tick / TICKS_IN_A_DAY


@dataclass(frozen=True)
class Order:
    """Sequence columns, whose values rise with the tick."""

    types: Mapping[str, str]
    values: Callable[[int], list[Value]]

    def at(self, tick: int) -> dict[str, Value]:
        return dict(zip(self.types, self.values(tick), strict=True))


ORDERS = [
    Order({"seq": "int"}, lambda tick: [tick - 30]),
    Order({"lsn": "binary(4)", "command": "int"}, lambda tick: [(640 + tick // 2 * 64).to_bytes(4), 9 + tick % 2]),
    Order({"changed": "datetime2(6)"}, lambda tick: [moment(tick)]),
    Order({"seq": "varchar(8)"}, lambda tick: [f"{tick + 100:04x}"]),
    Order(
        {"version": "decimal(7,2)", "kind": "nvarchar(8)"},
        lambda tick: [Decimal(tick // 3) / 4, ["delete", "insert", "update"][tick % 3]],
    ),
]


@dataclass(eq=False)
class Happening:
    row: int
    tick: int
    values: dict[str, Value]
    is_sent: bool = False


class EventSource(Source):
    keys = 36

    def __init__(self, random: Random, columns: Sequence[Column], order: Order) -> None:
        self.order = order
        self.log: list[Happening] = []
        self.sends_events = True
        self.sends_ties = False
        self.wrong_dates = random.choice([0, 0.15, 0.5])
        super().__init__(random, columns)

    def follow(self, columns: Sequence[Column]) -> None:
        super().follow(columns)
        for happening in self.log:
            happening.values = self.rows[happening.row] | happening.values

    def delivery(self, batch_id: int) -> list[Record]:
        """Moves on a day. Sends most of what is new or was held back, and some of the rest again."""
        random = self.random
        self._live_through(batch_id)
        if not self.sends_events:
            no_place = dict.fromkeys(self.order.types)
            return [
                {**row, **no_place} if random.random() < 0.15 else row for row in self.state(batch_id * TICKS_IN_A_DAY)
            ]
        due = [happening for happening in self.log if random.random() < (0.06 if happening.is_sent else 0.6)]
        untied = {(happening.row, happening.tick): happening for happening in due}.values()
        sent = [happening for happening in due if happening in untied or (self.sends_ties and random.random() < 0.3)]
        for happening in sent:
            happening.is_sent = True
        copies = [happening for happening in sent if random.random() < 0.1]
        return [self._as_event(happening) for happening in sent + copies]

    def state(self, tick: int) -> list[Record]:
        """The table as it was then, with a few of its deleted rows."""
        past = sorted((happening for happening in self.log if happening.tick <= tick), key=lambda h: h.tick)
        latest = {happening.row: happening.values for happening in past}.values()
        return [self._declared(row) for row in latest if row.get("gone") != 1 or self.random.random() < 0.3]

    def _live_through(self, day: int) -> None:
        random = self.random
        varied = [c for c in self.columns if not c.is_key and c.source not in [*self.order.types, "changed", "gone"]]
        # The last ticks are past the batch, and come round again on the next day.
        ticks = range((day - 1) * TICKS_IN_A_DAY + 1, day * TICKS_IN_A_DAY + 3)
        for number, row in enumerate(self.rows):
            for tick in sorted(random.sample(ticks, random.choice([0, 0, 1, 1, 2, 4]))):
                before = dict(row)
                if random.random() < 0.7:
                    column = random.choice(varied)
                    row[column.source] = self._value(column, day)
                row["gone"] = random.choice([0, 0, 0, 0, 0, 0, 1, 1, 2, None])
                wrong = [None, row.get("changed"), moment(tick + random.randint(-30, 15))]
                row["changed"] = random.choice(wrong) if random.random() < self.wrong_dates else moment(tick)
                row.update(self.order.at(tick))
                self.log.append(Happening(number, tick, dict(row)))
                if random.random() < 0.25:
                    # So that the next event returns to the state before this one.
                    row.update({column.source: before[column.source] for column in varied})

    def _as_event(self, happening: Happening) -> Record:
        row = self._declared(happening.values)
        if row.get("gone") == 1 and happening.tick % 2:
            placing = [*self.order.types, "changed", "gone"]
            row |= {c.source: None for c in self.columns if not c.is_key and c.source not in placing}
        if any(column.source == "seen" and column.options.get("IgnoreChanges") for column in self.columns):
            row["seen"] = self.random.choice([None, 9, 10, 11])
        return row

    def _declared(self, row: dict[str, Value]) -> dict[str, Value]:
        return {column.source: row[column.source] for column in self.columns}

    def _is_required(self, column: Column) -> bool:
        return super()._is_required(column) or column.source in self.order.types
