"""Damaged YAML and SQL through the whole pipeline: no panic, and whatever is accepted gives SQL that parses."""

import json
import random
import re
import subprocess

import pytest

from harness import toolchain
from harness.engine import EngineError
from harness.spark.engine import statements
from harness.tsql.parser import parse

PROJECT_FILE = """\
Landing: { Schema: dbo }
BatchTable: ctl.Batches
LowDate: 1950-01-01
TableProperties: { team: finance }
Defaults: { FilterDialect: spark, HistorySettings: { MaxDeletePercent: 12.5 } }
Lint: { unknown-key: allow }
"""

OBJECT = """\
Table:
  Connection: erp-live
  SourceTable: orders.csv
  DateFormat: dd-MM-yyyy
  SourceFilterQuery: "Note <> 'it''s' AND (Id > 0 OR Placed IS NULL)"
  HistorySettings:
    EffectiveDateColumn: Placed
    BronzeDeleteFilterQuery: |
      WITH recent AS (SELECT MAX(Yr) AS Yr FROM his.erp_orders WHERE YEAR(Placed) >= 2025) -- é
      SELECT o.Yr, 'NL' AS Remark FROM dbo.erp_orders o JOIN recent r ON o.Yr = r.Yr
  Columns:
    - &id { SourceColumn: Id, SourceDataType: int, IsPrimaryKey: true }
    - { <<: *id, SourceColumn: Yr, IsPrimaryKey: no }
    - { SourceColumn: Placed, SourceDataType: datetime2(3) }
    - { SourceColumn: Note, SourceDataType: nvarchar(20), HistoryColumn: Remark }
    - SourceColumn: Größe in m
      SourceDataType: decimal(9,2)
      IgnoreChanges: true
"""

PIECES = [
    *"'\"`[]{}(),;:\\%*!|>~.0\n\r\té😀\ufeff\x85\x1b",
    *("''", ": ", " #", "--", "/*", "*/", "\\u", "${x}", "$(x)", "&a ", "*id", "<<: ", "- ", "\n---\n", "  ", ".."),
    *("-1", "1e99", "null", " AS ", " NOT ", " OR ", " UNION ", " SELECT ", " TOP 1 ", " GO "),
]

# Damage to these leaves a definition whole, and so reaches the generator.
FREE_WORDS = ["Größe", "finance", "NL", "Batches", "orders", "recent", "Remark", "Yr"]


def mutated(text, rng):
    tokens = re.findall(r"\w+| +|.", text, re.DOTALL)
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        at, other, piece = rng.randrange(len(tokens)), rng.choice(tokens), rng.choice(PIECES)
        if rng.random() < 0.25:
            word = rng.choice(FREE_WORDS)
            tokens = [token + piece if token == word else token for token in tokens]
        else:
            tokens[at] = rng.choice(["", other, piece, tokens[at].upper(), tokens[at] + piece])
    return "".join(tokens)


def histc(*arguments, cwd):
    done = subprocess.run([toolchain.histc(), *arguments], cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode in (0, 1), done.stderr
    return done


@pytest.fixture(scope="module")
def mutants(tmp_path_factory, full):
    """A folder with a project for each."""
    root, rng = tmp_path_factory.mktemp("mutants"), random.Random(20251)
    examples = [file.read_text("utf-8") for file in sorted((toolchain.ROOT / "examples/objects").glob("*/*.yaml"))]
    for number in range(12_000 if full else 500):
        files = {"histc.yaml": PROJECT_FILE, "object.yaml": rng.choice([OBJECT, rng.choice(examples)])}
        damaged = rng.choices(list(files), weights=[1, 6])[0]
        files[damaged] = mutated(files[damaged], rng)
        (root / f"{number:05}").mkdir()
        for name, text in files.items():
            (root / f"{number:05}" / name).write_bytes(text.encode())
    return root


def new_scripts(mutants, target, most):
    """The accepted mutants' scripts, less those that an earlier one gave too, up to `most` mutants that give any."""
    found = json.loads(histc("check", "--format=json", f"--target={target}", cwd=mutants).stdout)["diagnostics"]
    refused = {each["file"].split("/")[0] for each in found if each["level"] == "error"}
    seen, count = set(), 0
    for folder in sorted(each for each in mutants.iterdir() if each.name not in refused):
        built = histc("build", f"--target={target}", "--scripts=create,load", "--out=sql", cwd=folder)
        # A check of many projects is content if one of them has an object.
        assert built.returncode == 0 or "no-objects" in built.stderr, built.stderr
        scripts = {file.read_bytes().decode(): file for file in sorted((folder / "sql" / target).rglob("*.sql"))}
        yield from ((file, script) for script, file in scripts.items() if script not in seen)
        count += not seen.issuperset(scripts)
        seen.update(scripts)
        if count == most:
            return
    pytest.fail(f"only {count} mutants gave new scripts")


@pytest.mark.parametrize("form", ["human", "sarif", "github"])
def test_every_finding_can_be_shown(mutants, form):
    done = histc("check", f"--format={form}", "--target=spark,tsql,fabric", cwd=mutants)
    assert done.returncode == 1
    assert "\x1b" not in done.stdout


@pytest.mark.parametrize("target", ["tsql", "fabric"])
def test_what_is_accepted_passes_microsofts_parser(mutants, target, full):
    for file, script in new_scripts(mutants, target, 400 if full else 25):
        assert parse(script).Batches, file


@pytest.mark.engines("spark35")
def test_what_is_accepted_passes_sparks_parser(mutants, engine, full):
    def syntax_error(statement):
        try:
            engine.run(f"EXPLAIN {statement};")
        except EngineError as error:
            # Only a parse error quotes the statement. The tables do not exist, so analysis may fail.
            return str(error) if "== SQL ==" in str(error) else None

    assert syntax_error("SELECT 'open")
    for file, script in new_scripts(mutants, "spark", 200 if full else 25):
        for statement in statements(script):
            assert syntax_error(statement) is None, file
