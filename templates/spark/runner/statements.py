"""Runs a statement: again after a write conflict, and with the cause of any other failure."""

import random
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 1.0
LONGEST_MESSAGE = 2048
# Spark 3.5 refuses to write an old date until it is told the calendar. This is the one that SQL Server uses.
CALENDAR_SETTINGS = ("spark.sql.parquet.datetimeRebaseModeInWrite", "spark.sql.parquet.int96RebaseModeInWrite")
# The loser of any of these has written nothing.
CONFLICT = re.compile(
    r"\b(Concurrent(Append|DeleteRead|DeleteDelete|Transaction|Write)|(Metadata|Protocol)Changed)Exception"
    r"|\[(DELTA_CONCURRENT_|DELTA_METADATA_CHANGED|DELTA_PROTOCOL_CHANGED|SCHEMA_ALREADY_EXISTS)"
)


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


def ask_or_create(spark: Any, question: str, create: list[str]) -> list[Any]:
    """Creating takes a privilege even where there is nothing to create, so it waits until the question fails."""
    for statements in ([], create[1:]):
        with suppress(Exception):
            return [execute(spark, statement) for statement in [*statements, question]][-1]
    return [execute(spark, statement) for statement in [*create, question]][-1]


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


def show(line: str) -> None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)
