"""The `sqlcmd` and the `spark-submit` that `histc test` finds on the PATH."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from subprocess import PIPE
from unittest.mock import patch

from harness import toolchain
from harness.engine import EngineError
from harness.spark.process import JVM_OPTIONS, SETTINGS
from harness.tsql import allowed, gates
from harness.tsql.runner import Runner

Done = subprocess.CompletedProcess[str]

# It hands its file to this process, which has the engine.
SQLCMD = """#!/bin/sh
cd "$(dirname "$0")"
[ "$1 $2" = "-b -i" ] || exit 9
echo "$3" > request
cat reply
exit "$(cat status)"
"""


def histc_test(folder: Path, env: dict[str, str], *arguments: str | Path) -> Done:
    """The report is also printed as it comes, for pytest's -s."""
    command, report = [toolchain.histc(), "test", *arguments], []
    with subprocess.Popen(command, cwd=folder, env=env, stdout=PIPE, stderr=PIPE, text=True) as process:
        assert process.stdout and process.stderr
        for line in process.stdout:
            print(line, end="", flush=True)
            report.append(line)
        errors = process.stderr.read()
    return subprocess.CompletedProcess(command, process.returncode, "".join(report), errors)


def run_file(engine: Runner, script: str) -> tuple[list[str], int]:
    """What sqlcmd -b would print, and its status. Each text that the file executes must pass the target's gates too."""
    allows = allowed.check

    def check(text: str) -> None:
        with patch.object(allowed, "check", allows):
            gates.check_syntax(text, engine.target)

    try:
        with patch.object(allowed, "check", check):
            engine.execute(script)
    except EngineError as error:
        return [*engine.session.messages, f"Msg 50000, Level 16, State 1\n{error}"], 1
    return engine.session.messages, 0


def through_sqlcmd(engine: Runner, folder: Path, *arguments: str | Path, edit: Callable[[str], str] = str) -> Done:
    """`histc test` in `folder`, with a stand-in for sqlcmd that runs the file, after `edit`, on the engine."""
    place = Path(tempfile.mkdtemp(prefix=".sqlcmd", dir=folder))
    (place / "sqlcmd").write_text(SQLCMD)
    (place / "sqlcmd").chmod(0o755)
    for name in ("request", "reply"):
        os.mkfifo(place / name)
    faults: list[Exception] = []

    def serve() -> None:
        file, lines, status = Path((place / "request").read_text().strip()), ["the runner failed"], 9
        try:
            lines, status = run_file(engine, edit(file.read_bytes().decode("utf-8-sig")))
        except Exception as error:
            faults.append(error)
        (place / "status").write_text(str(status))
        (place / "reply").write_text("".join(f"{line}\n" for line in lines))

    threading.Thread(target=serve, daemon=True).start()
    env = os.environ | {"PATH": f"{place}{os.pathsep}{os.environ['PATH']}"}
    done = histc_test(folder, env, "--target", engine.target, *arguments)
    if faults:
        raise faults[0]
    return done


def through_spark_submit(version: str, folder: Path, *arguments: str | Path, zone: str = "UTC") -> Done:
    """`histc test` in `folder`, with a real Spark whose warehouse is `folder/spark-warehouse`."""
    spark = toolchain.spark(version)
    wanted = ["spark.sql.extensions", "spark.sql.catalog.spark_catalog", "spark.driver.memory", "spark.ui.enabled"]
    settings = {name: SETTINGS[name] for name in wanted} | {
        "spark.driver.extraClassPath": spark.class_path,
        "spark.driver.extraJavaOptions": f"{JVM_OPTIONS} -XX:TieredStopAtLevel=1",
        "spark.sql.session.timeZone": zone,
    }
    options = [word for setting in settings.items() for word in ("--conf", "=".join(setting))]
    env = spark.env | {"PATH": f"{spark.python.parent}{os.pathsep}{spark.env['PATH']}"}
    return histc_test(folder, env, "--target", "spark", *arguments, "--", *options)
