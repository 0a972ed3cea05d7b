"""History is held against what really happened at a simulated source."""

import pytest

from harness import toolchain
from harness.engines import SPARKS
from harness.simulation.feeds import ChangeLog
from harness.simulation.kinds import KINDS
from harness.simulation.operators import ByRuns, ByScripts

SEEDS_IN_CI, SEEDS = 1, 95
IN_CI = ("keyless folder",)


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.full] if seed >= SEEDS_IN_CI else []) for seed in range(SEEDS)]
)
def test_by_scripts(engine, kind, seed, tmp_path, tally):
    engine.reset()
    tally.update(KINDS[kind](seed * len(KINDS) + list(KINDS).index(kind), ByScripts(engine, tmp_path / "p"), 7).play())


def sample():
    """In CI, the T-SQL runner plays the kind that needs a run most."""
    for number, kind in enumerate(KINDS):
        yield pytest.param(kind, number, marks=pytest.mark.full(*(["fabric", *SPARKS] if kind in IN_CI else [])))
        yield pytest.param(kind, number + 100, marks=[pytest.mark.full, pytest.mark.engines("tsql", "fabric")])


@pytest.mark.warehouse
@pytest.mark.parametrize(("kind", "seed"), list(sample()))
def test_by_runs(engine, kind, seed, in_flight, tmp_path, tally):
    def play(engine, kind, seed):
        return KINDS[kind](seed, ByRuns(engine, tmp_path / f"p{seed}"), 4).play()

    tally.update(in_flight(play))


class AsRecipe(ChangeLog):
    """Debezium for SQL Server, as it was declared before there was `Feed`."""

    def __init__(self, seed, operator):
        super().__init__(seed, operator, 5, "debezium-sqlserver")
        del self.settings["Feed"]
        self.may_erase = self.may_restart = False
        sequence = {"commit_lsn": "varchar(22)", "change_lsn": "varchar(22)", "event_serial_no": "bigint"}
        self.settings |= {"SequenceColumns": list(sequence), "DeletedWhen": "op = 'd'", "EffectiveDateColumn": "at"}
        self.keys["SourceFilterQuery"] = "op <> ''"
        own = {**sequence, "op": "varchar(1)", "at": "datetime2(3)"}
        self.own_columns = [{"SourceColumn": n, "SourceDataType": t, "IsStored": False} for n, t in own.items()]

    def deliver(self, transactions):
        rows = [{**row, "at": each.time} for each in transactions for row in self.feed.rows(each) if "op" in row]
        self.land("p_a", rows, [*self.feed.columns, "at"])
        self.sent |= {each.time for each in transactions}

    def extract(self, day):
        super().extract(day)
        self.land("full_a", [{**row, "op": "r"} for row in self.source.rows.values()], ["op"])


@pytest.mark.engines("tsql")
@pytest.mark.full
def test_it_finds_what_the_rule_of_an_earlier_release_loses(engine, tmp_path):
    losses, released = 0, toolchain.release(toolchain.RELEASES[2]).histc
    for seed in range(4):
        try:
            AsRecipe(seed, ByScripts(engine, tmp_path / f"p{seed}", released)).play()
        except AssertionError as error:
            losses += str(error).startswith("key ")
    assert losses
