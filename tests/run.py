#!/usr/bin/env python3
"""Runs every check and test, installing what they need into .tools/. Other arguments go to pytest."""

import argparse
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import repeat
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
    """No lane keeps two cores busy, so they run side by side. Spark's prints as it goes, and the others after it."""

    def run(lane: str, output: int | None) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([*pytest, f"--lane={lane}"], cwd=toolchain.ROOT, stdout=output, stderr=subprocess.STDOUT)

    with ThreadPoolExecutor() as threads:
        others = threads.map(run, ["tsql", "other"], repeat(subprocess.PIPE))
        passed = run("spark", None).returncode == 0
        for done in others:
            print(done.stdout.decode(errors="replace"), end="", flush=True)
            passed &= done.returncode == 0
    return passed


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
