"""A Spark in a process of its own, since each version needs its own pyspark."""

import itertools
import secrets
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path

from harness import toolchain
from harness.engine import EngineError, ResultSet, Row

# A hung statement should fail its test, not the whole run.
PATIENCE_SECONDS = 900

JVM_OPTIONS = "-XX:+UseParallelGC -XX:+UseTransparentHugePages -XX:ReservedCodeCacheSize=512m -Xms3g"

SETTINGS = {
    "spark.master": "local[4]",
    "spark.driver.memory": "3g",
    "spark.driver.extraJavaOptions": JVM_OPTIONS,
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.ui.retainedJobs": "10",
    "spark.ui.retainedStages": "10",
    "spark.sql.ui.retainedExecutions": "10",
    "spark.sql.ui.explainMode": "simple",
    "spark.sql.maxPlanStringLength": "0",
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.default.parallelism": "1",
}

CONNECT_SERVER = {
    "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
    "spark.connect.grpc.binding.address": "127.0.0.1",
    "spark.connect.grpc.binding.port": "0",
}

# A failure is its innermost message, the one that the client shows, and the trace of a Spark Connect server.
Reply = tuple[str, str, str] | list[tuple[list[str], list[Row]]]


class SparkError(EngineError):
    """Reads as its innermost message."""

    def __init__(self, cause: str, shown: str, server_trace: str) -> None:
        super().__init__(cause)
        self.shown, self.server_trace = shown, server_trace


class SparkProcess:
    """Takes statements from any number of threads at once."""

    def __init__(self, version: str, folder: Path, is_connect: bool = False) -> None:
        self.spark = spark = toolchain.spark(version)
        self._log = folder / "spark.log"
        self._worker, theirs = Pipe()
        with theirs, self._log.open("w") as log:
            self._process = subprocess.Popen(
                [spark.python, "-P", Path(__file__).with_name("worker.py"), str(theirs.fileno())],
                # pyspark hands timestamps over in the process's zone.
                env=spark.env | {"TZ": "UTC"},
                cwd=folder,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        places = {"spark.driver.extraClassPath": spark.class_path, "spark.sql.warehouse.dir": str(folder / "warehouse")}
        server = CONNECT_SERVER | {"spark.connect.authenticate.token": secrets.token_hex(16)} if is_connect else {}
        self._worker.send(SETTINGS | places | server)
        try:
            self.address: str = self._worker.recv()
            """Of its Spark Connect server, if it has one."""
        except (EOFError, OSError):
            raise self._ended() from None
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Reply]] = {}
        self._sending = threading.Lock()
        self._has_ended = False
        threading.Thread(target=self._receive, daemon=True).start()

    def execute(self, settings: dict[str, str], statements: list[str]) -> list[ResultSet]:
        future: Future[Reply] = Future()
        with self._sending:
            if self._has_ended:
                raise self._ended()
            number = next(self._numbers)
            self._waiting[number] = future
            self._worker.send((number, settings, statements))
        reply = future.result(PATIENCE_SECONDS)
        if isinstance(reply, tuple):
            raise SparkError(*reply)
        return [ResultSet(columns, rows) for columns, rows in reply]

    def close(self) -> None:
        with self._sending, suppress(OSError):
            self._worker.send(None)
        try:
            self._process.wait(30)
        except subprocess.TimeoutExpired:
            self._process.kill()

    def _receive(self) -> None:
        try:
            with suppress(EOFError, OSError):
                while True:
                    number, reply = self._worker.recv()
                    self._waiting.pop(number).set_result(reply)
        finally:
            with self._sending:
                self._has_ended = True
                for future in self._waiting.values():
                    future.set_exception(self._ended())

    def _ended(self) -> toolchain.ToolError:
        log = self._log.read_text(errors="replace")[-4000:] if self._log.exists() else ""
        return toolchain.ToolError(f"Spark has ended:\n{log}")
