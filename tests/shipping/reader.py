"""Does what the fences of a page say, in the working folder, and fails where the outcome is not the page's.

`sh` is run, and exits with its `status=`. `sql` is run on Spark. A fence with `file=` is saved. Each line of a `text`
is a line of what the fence before it printed, where `…` stands for anything. One Spark runs every `spark-submit` and
`sql`, since its catalog ends with it.
"""

import io
import re
import runpy
import shlex
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

from pyspark.sql import SparkSession


def submit(script: str, *arguments: str) -> tuple[int, str]:
    sys.argv = [script, *arguments]
    with redirect_stdout(io.StringIO()) as printed:
        try:
            runpy.run_path(script, run_name="__main__")
        except SystemExit as stop:
            return int(bool(stop.code)), f"{printed.getvalue()}{stop.code}"
    return 0, printed.getvalue()


def command(line: str) -> tuple[int, str]:
    program, *arguments = shlex.split(line)
    if program == "spark-submit":
        return submit(*arguments)
    done = subprocess.run([program, *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def query(statement: str) -> str:
    result = SparkSession.builder.getOrCreate().sql(statement)
    rows = [result.columns, *result.collect()]
    return "\n".join(" ".join("NULL" if value is None else str(value) for value in row) for row in rows)


def follow(page: str) -> None:
    printed = ""
    for language, attribute, value, text in re.findall(r"^```(\w+)(?: (\w+)=(.*))?\n((?:.*\n)*?)```", page, re.M):
        if attribute == "file":
            Path(value).write_text(text, "utf-8")
        elif language == "sh":
            for line in text.splitlines():
                status, printed = command(line)
                print(f"$ {line}\n{printed}", flush=True)
                assert status == int(value or 0), f"{line} exits with {status}"
        elif language == "sql":
            for statement in text.split(";\n")[:-1]:
                printed = query(statement)
        else:
            assert language == "text", f"nothing follows a fence of {language}"
            for line in text.splitlines():
                pattern = ".*".join(map(re.escape, " ".join(line.split()).split("…")))
                lines = (" ".join(each.split()) for each in printed.splitlines())
                assert any(re.fullmatch(pattern, each) for each in lines), f"{line}\nis not in\n{printed}"
                print(f"as on the page: {line}", flush=True)


if __name__ == "__main__":
    follow(Path(sys.argv[1]).read_text("utf-8"))
