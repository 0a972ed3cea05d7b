"""Guides and examples of the manual, followed from an empty folder with nothing but what they show."""

import csv
import re
import shlex
import shutil

import pytest

from harness import toolchain
from harness.cli import histc
from harness.clients import session_of, sqlcmd
from harness.manual import fenced, sections, tables


def test_from_daily_files_to_a_tested_definition(tmp_path):
    folder = shutil.copytree(toolchain.ROOT / "examples/files", tmp_path / "files")
    section = sections("try.md")["From files to a definition"]
    first, last = fenced(section, "sh")
    for command in first.splitlines():
        histc(folder, *shlex.split(command)[1:])
    with (folder / "objects/erp/erp_invoices.yaml").open("a") as definition:
        definition.write(*fenced(section, "yaml"))
    assert "1 passed, 0 failed" in histc(folder, *shlex.split(last)[1:])


def history_of(folder, section, header, deliveries):
    """The rows that `histc try` makes with the section's object."""
    (folder / "object.yaml").write_text(*fenced(section, "yaml"))
    for number, rows in enumerate(deliveries):
        with (folder / f"{number}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
    files = [f"{number}.csv" for number in range(len(deliveries))]
    histc(folder, "try", *files, "--object", "object.yaml", "--out", "history.csv")
    return list(csv.reader((folder / "history.csv").read_text().splitlines()))[1:]


def test_the_example_of_a_load(tmp_path):
    section = sections("loading.md")["What a load does"]
    nights, shown = tables(section)
    deliveries = [[row.split() for row in landed.split(", ")] for *_, landed in nights]
    found = history_of(tmp_path, section, ["Id", "City"], deliveries)
    # `histc try` dates the batches itself.
    assert sorted(row[:4] + row[6:] for row in found) == sorted(row[:4] + row[6:] for row in shown)


def test_the_example_of_other_spellings(tmp_path):
    section = sections("values.md")["Other spellings"]
    (day, amount, nothing), stored = zip(*tables(section)[0], strict=True)
    (row,) = history_of(tmp_path, section, ["Id", "Paid", "Amount"], [[[1, day, amount]]])
    assert row[1:3] == list(stored[:2])
    (row,) = history_of(tmp_path, section, ["Id", "Paid", "Amount"], [[[1, nothing, nothing]]])
    assert row[1:3] == ["", ""]


def test_the_example_of_a_test(tmp_path):
    section = sections("test.md")["Testing a definition"]
    (tmp_path / "invoices.yaml").write_text(*fenced(section, "yaml"))
    assert fenced(section, "text")[0] in histc(tmp_path, *shlex.split(*fenced(section, "sh"))[1:])


def test_the_example_of_an_import(tmp_path):
    section = sections("import.md")["Importing tables"]
    (tmp_path / "erp.sql").write_text(*fenced(section, "sql"))
    histc(tmp_path, *shlex.split(*fenced(section, "sh"))[1:])
    assert [(tmp_path / "objects/erp/erp_Orders.yaml").read_text()] == fenced(section, "yaml")


@pytest.mark.engines("tsql")
def test_from_sql_servers_ddl_to_a_deployed_feed(engine, tmp_path):
    engine.reset()
    page = (toolchain.ROOT / "docs/sql-server.md").read_text("utf-8")
    for language, file, text in re.findall(r"^```(\w+)(?: file=(.*))?\n((?:(?!```).*\n)+)", page, re.MULTILINE):
        if file:
            (tmp_path / file).write_text(text)
        elif language == "sql":
            engine.execute(text)
        for program, *arguments in map(shlex.split, text.splitlines()) if language == "sh" else []:
            if program == "rm":
                (tmp_path / arguments[0]).unlink()
            elif program == "histc":
                histc(tmp_path, *arguments)
            else:
                done = sqlcmd(session_of(engine), tmp_path, *arguments)
                assert done.returncode == 0, done.stdout
    assert [(row["CustomerId"], row["Name"]) for row in engine.rows(("his", "erp_Customers")).dicts()] == [(1, "Aster")]
    engine.reset()
