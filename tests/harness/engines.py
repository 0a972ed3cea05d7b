"""Every engine that the tests run on, by name."""

from contextlib import AbstractContextManager

from harness import duck, spark, toolchain, tsql
from harness.engine import Engine

FAR_EAST = "Pacific/Kiritimati"
FAR_WEST = "Pacific/Pago_Pago"

SPARKS = {
    "spark35": ("3.5", spark.Session(ansi=False)),
    "spark41": ("4.1", spark.Session(ansi=True, zone=FAR_EAST)),
    "connect": (toolchain.CONNECT_VERSION, spark.Session(ansi=True)),
}

# A test runs on one of these only if `@pytest.mark.engines(...)` names it.
OPT_IN = ["connect"]
CLASSIC_SPARKS = [name for name in SPARKS if name not in OPT_IN]


def names() -> list[str]:
    """Those that a test runs on unless it says otherwise."""
    return ["duckdb", "tsql", "fabric", *(["sqlserver"] if tsql.sqlserver.configured() else []), *CLASSIC_SPARKS]


def all_names() -> list[str]:
    return names() + OPT_IN


def target(name: str) -> str:
    return "spark" if name in SPARKS else {"sqlserver": "tsql"}.get(name, name)


def start(name: str) -> AbstractContextManager[Engine]:
    if name == "duckdb":
        return duck.engine()
    if name in SPARKS:
        return spark.start(*SPARKS[name], is_connect=name == "connect")
    return tsql.sqlserver.engine() if name == "sqlserver" else tsql.engine(name)
