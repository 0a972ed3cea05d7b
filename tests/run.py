#!/usr/bin/env python3
"""Runs every check and test, installing what they need into .tools/. Other arguments go to pytest."""

import argparse
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("the tests need Python 3.11 or later")

from harness import toolchain

Command = list[str | Path]

FOLDERS_WITH_PYTHON = ("templates", "tests", "examples", "benches")


def typed_sources() -> list[Path]:
    """All Python but the tests themselves, which need no annotations."""
    found = (path for folder in FOLDERS_WITH_PYTHON for path in (toolchain.ROOT / folder).rglob("*.py"))
    return sorted(path for path in found if not path.name.startswith("test_") and "generated" not in path.parts)


def checks(tools: Path) -> dict[str, Command]:
    mypy = ["--strict", "--ignore-missing-imports", "--scripts-are-modules", "--cache-dir=target/mypy"]
    return {
        "rustfmt": ["cargo", "fmt", "--check"],
        "clippy": ["cargo", "clippy", "--quiet", "--locked", "--all-targets", "--", "-D", "warnings"],
        "cargo test": ["cargo", "test", "--quiet", "--locked"],
        "ruff check": [tools / "ruff", "check"],
        "ruff format": [tools / "ruff", "format", "--check"],
        "mypy": [tools / "mypy", *mypy, *typed_sources()],
    }


def install_sparks() -> None:
    """Runs beside the checks, since cargo leaves a core idle while it compiles histc itself."""
    # The tests try again, and report the failure.
    with suppress(toolchain.ToolError):
        toolchain.spark("3.5")
        toolchain.spark("4.1")


def run_lanes(pytest: Command) -> bool:
    """Spark leaves a core idle for much of its time, so the other tests run beside it."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        with subprocess.Popen([*pytest, "--lane=other"], cwd=toolchain.ROOT, stdout=output, stderr=output) as other:
            spark = subprocess.run([*pytest, "--lane=spark"], cwd=toolchain.ROOT)
        output.seek(0)
        print(output.read(), end="", flush=True)
    return spark.returncode == other.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--full", action="store_true", help="run every scenario and random load on every engine")
    parser.add_argument("--only", choices=["checks", "pytest"], help="run the linters and cargo test, or pytest")
    options, pytest_arguments = parser.parse_known_args()

    tools = toolchain.test_tools()
    steps = {} if options.only == "pytest" else checks(tools)
    if options.only != "checks":
        full = ["--full"] if options.full else []
        steps["pytest"] = [tools / "pytest", "-c", "tests/pytest.ini", "--rootdir=.", *full, *pytest_arguments]

    if options.only is None and not pytest_arguments:
        threading.Thread(target=install_sparks).start()

    failed = []
    for name, command in steps.items():
        print(f"== {name}", flush=True)
        in_lanes = name == "pytest" and not pytest_arguments
        if not (run_lanes(command) if in_lanes else subprocess.run(command, cwd=toolchain.ROOT).returncode == 0):
            failed.append(name)
    print(f"== failed: {', '.join(failed)}" if failed else "== passed")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (toolchain.ToolError, FileNotFoundError) as error:
        sys.exit(f"error: {error}")
