"""Seeded random definitions and deliveries, compared row for row with a model after every step."""

import pytest

from harness.engines import SPARKS, names
from harness.loads.random_deliveries import GuardedSequence, LargeSequence
from harness.loads.random_feeds import FeedSequence
from harness.loads.random_loads import Sequence, play


def seeds(quick_on_tsql, on_every_engine, on_tsql):
    """CI plays a quarter of them, on DuckDB."""

    def case(seed):
        only_tsql = [pytest.mark.engines(*set(names()) - set(SPARKS))] if seed >= on_every_engine else []
        slow = pytest.mark.full(*SPARKS, "fabric", *(["tsql"] if seed >= quick_on_tsql else []))
        slow = slow if seed < on_tsql / 4 else pytest.mark.full
        return pytest.param(seed, marks=[slow, *only_tsql])

    return pytest.mark.parametrize("seed", [case(seed) for seed in range(on_tsql)])


# A client cannot stop a script between its statements.
with_stops = pytest.mark.engines(*set(names()) - {"sqlserver"})


@seeds(quick_on_tsql=1, on_every_engine=20, on_tsql=40)
def test_random_loads(engine, seed, in_flight, tmp_path, tally):
    tally.update(in_flight(lambda engine, seed: play(Sequence, engine, seed, tmp_path)))


@with_stops
@seeds(quick_on_tsql=0, on_every_engine=6, on_tsql=42)
def test_random_deliveries(engine, seed, in_flight, tmp_path, tally):
    tally.update(in_flight(lambda engine, seed: play(GuardedSequence, engine, seed, tmp_path)))


@with_stops
@seeds(quick_on_tsql=0, on_every_engine=1, on_tsql=6)
def test_random_short_periods(engine, seed, in_flight, tmp_path, tally):
    tally.update(in_flight(lambda engine, seed: play(LargeSequence, engine, seed, tmp_path)))


@with_stops
@seeds(quick_on_tsql=1, on_every_engine=6, on_tsql=60)
def test_random_feeds(engine, seed, in_flight, tmp_path, tally):
    tally.update(in_flight(lambda engine, seed: play(FeedSequence, engine, seed, tmp_path)))
