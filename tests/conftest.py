"""A test that takes `engine` runs once on each engine, or on those that `@pytest.mark.engines(...)` names.
It runs on Spark Connect only if that mark names `connect`.

Tests run engine by engine, so each starts once and no two Sparks are up together. They share its tables:
use names of your own.
"""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

import pytest

from harness import engines, toolchain
from harness.engine import Engine
from harness.spark import SparkEngine

# Spark spends most of a small load on one thread.
IN_FLIGHT_ON_SPARK = 3


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--full", action="store_true", help="run every scenario and random load on every engine")
    parser.addoption("--engine", action="append", help="run only this engine's tests; repeats")
    parser.addoption("--lane", choices=["spark", "tsql", "other"], help="run one of the parts that run side by side")


@pytest.fixture(scope="session")
def full(pytestconfig: pytest.Config) -> bool:
    return bool(pytestconfig.getoption("--full"))


def pytest_configure(config: pytest.Config) -> None:
    # histc looks for duckdb there.
    os.environ["PATH"] = os.pathsep.join([str(toolchain.duckdb_program().parent), os.environ["PATH"]])
    config.addinivalue_line("markers", "engines(*names): the only engines that this test is for")
    config.addinivalue_line("markers", "full(*names): runs only under --full, on these engines or else on all")
    config.addinivalue_line("markers", "warehouse: needs a run, a deployment or an adoption, which DuckDB lacks")
    config.addinivalue_line("markers", "own_spark: starts a Spark of its own, and takes no engine")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "engine" in metafunc.fixturenames:
        metafunc.parametrize("engine", engines.all_names(), indirect=True)


def parameters(item: pytest.Item) -> dict[str, Any]:
    return dict(item.callspec.params) if hasattr(item, "callspec") else {}


def lane(item: pytest.Item) -> str:
    if item.get_closest_marker("own_spark"):
        return "spark"
    target = engines.target(parameters(item).get("engine", ""))
    return {"spark": "spark", "tsql": "tsql", "fabric": "tsql"}.get(target, "other")


def is_wanted(item: pytest.Item) -> bool:
    name = parameters(item).get("engine")
    chosen = item.config.getoption("--engine")
    named = [name in mark.args for mark in item.iter_markers("engines")]
    is_for_engine = all(named) and (bool(named) or name not in engines.OPT_IN)
    is_for_engine &= not (name == "duckdb" and item.get_closest_marker("warehouse"))
    needs_full = any(not mark.args or name in mark.args for mark in item.iter_markers("full"))
    is_chosen = (not chosen or name in chosen) and item.config.getoption("--lane") in (None, lane(item))
    return is_for_engine and is_chosen and (item.config.getoption("--full") or not needs_full)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    order = [None, *engines.all_names()]
    if unknown := set(config.getoption("--engine") or ()) - set(order):
        raise pytest.UsageError(f"no engine {', '.join(unknown)}: choose from {', '.join(engines.all_names())}")
    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = sorted(filter(is_wanted, items), key=lambda item: order.index(parameters(item).get("engine")))


class Running:
    """The one engine that is up, and the work that has been started on it ahead of its test."""

    def __init__(self) -> None:
        self.stack = ExitStack()
        self.engines: dict[str, Engine] = {}
        self.started: dict[str, Future[Any]] = {}

    def engine(self, name: str) -> Engine:
        if name not in self.engines:
            self.stack.close()
            self.engines.clear()
            self.engines[name] = self.stack.enter_context(engines.start(name))
            self.threads = ThreadPoolExecutor(IN_FLIGHT_ON_SPARK)
            self.stack.callback(self.threads.shutdown, cancel_futures=True)
        return self.engines[name]


@pytest.fixture(scope="session")
def running() -> Iterator[Running]:
    running = Running()
    with running.stack:
        yield running


@pytest.fixture
def engine(request: pytest.FixtureRequest, running: Running) -> Engine:
    return running.engine(request.param)


@pytest.fixture
def in_flight(request: pytest.FixtureRequest, running: Running, engine: Engine) -> Callable[..., Any]:
    """`in_flight(work)` is `work(**this test's parameters)`, `engine` among them.

    On Spark it also starts the same work for the function's other selected cases, a few at a time.
    """

    def call(work: Callable[..., Any]) -> Any:
        own = parameters(request.node)
        if not isinstance(engine, SparkEngine):
            return work(**own | {"engine": engine})
        if request.node.nodeid not in running.started:
            for item in request.session.items:
                theirs = parameters(item)
                if getattr(item, "function", None) is request.function and theirs["engine"] == own["engine"]:
                    running.started[item.nodeid] = running.threads.submit(work, **theirs | {"engine": engine})
        return running.started.pop(request.node.nodeid).result()

    return call


TALLIES = pytest.StashKey[dict[str, Counter[str]]]()


@pytest.fixture
def tally(request: pytest.FixtureRequest, engine: Engine) -> Counter[str]:
    """Counts to print at the end of the run, for this test function on this engine."""
    title = f"{request.function.__name__} on {engine.name}"
    return request.config.stash.setdefault(TALLIES, {}).setdefault(title, Counter())


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    for title, counts in config.stash.get(TALLIES, {}).items():
        terminalreporter.write_line(f"{title}: {', '.join(f'{what} {n}' for what, n in sorted(counts.items()))}")
