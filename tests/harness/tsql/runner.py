"""The engine that runs `tsql` and `fabric` scripts on PostgreSQL."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from harness.engine import ResultSet, TableName, Value
from harness.tsql import gates, postgres
from harness.tsql.base import TsqlEngine
from harness.tsql.catalog import Catalog
from harness.tsql.session import Session


class Runner(TsqlEngine):
    def __init__(self, target: str, connection: postgres.Connection) -> None:
        self.name = self.target = target
        self.session = Session(connection, Catalog(is_fabric=target == "fabric"))

    def execute(self, script: str) -> list[ResultSet]:
        return self.session.run(script)

    def run(self, script: str, stop_after: int | None = None) -> list[ResultSet]:
        gates.check_syntax(script, self.target)
        catalog = self.session.catalog
        before = dict(catalog.objects)
        results = self.session.run(script, stop_after)
        # A script that was refused or stopped may well name a column or table that is not there.
        if stop_after is None:
            gates.check_names(script, catalog.including(before))
        return results

    def insert(self, table: TableName, columns: Sequence[str], rows: Iterable[Sequence[Value]]) -> None:
        self.session.catalog.is_filling = True
        try:
            super().insert(table, columns, rows)
        finally:
            self.session.catalog.is_filling = False

    def set_collation(self, database: str, collation: str) -> None:
        """Gives a database that has no tables yet a collation of its own, until `reset`."""
        catalog = self.session.catalog
        catalog.collations[catalog.fold(database)] = collation

    def reset(self) -> None:
        catalog = self.session.catalog
        for key in list(catalog.objects):
            self.session.schema().drop(key)
        catalog.schemas = frozenset()
        catalog.collations.clear()


@contextmanager
def engine(target: str) -> Iterator[Runner]:
    """An empty SQL Server (`tsql`) or Fabric Warehouse (`fabric`), mimicked on a PostgreSQL server of its own."""
    with postgres.server() as connection:
        connection.execute(Path(__file__).with_name("runtime.sql").read_bytes())
        yield Runner(target, connection)
