"""The manual's examples, for the tests that run them."""

import re
from typing import Any

import yaml

from harness import toolchain
from harness.loads.definition import Column, Definition
from harness.loads.types import Type


def sections(page: str) -> dict[str, str]:
    """The text under each heading of a page in docs/, up to the next of any level."""
    text = (toolchain.ROOT / "docs" / page).read_text("utf-8")
    return dict(re.findall(r"^#+ (.*)\n((?:(?!#+ ).*\n)*)", text, flags=re.MULTILINE))


def fenced(section: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}.*\n((?:(?!```).*\n)*)", section, flags=re.MULTILINE)


def tables(section: str) -> list[list[list[str]]]:
    """The cells of each table's rows, without its heading."""
    bodies = re.findall(r"^\|-.*\n((?:\|.*\n)+)", section, flags=re.MULTILINE)
    return [[[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in body.splitlines()] for body in bodies]


def definition_in(section: str, tables: dict[str, str]) -> Definition:
    """Its one object, under a name of the test's own, and with `tables` in place of those that it names."""
    (text,) = fenced(section, "yaml")
    for name, own in tables.items():
        text = text.replace(name, own)
    keys: dict[str, Any] = yaml.safe_load(text)
    del keys["Connection"], keys["SourceTable"]
    columns = [
        Column(each.pop("SourceColumn"), Type(each.pop("SourceDataType")), each.pop("IsPrimaryKey", False), each)
        for each in keys.pop("Columns")
    ]
    return Definition(columns, keys.pop("HistorySettings"), keys)
