"""Deployments that are skipped and interrupted leave the same tables as every migration, run in order."""

import re
import shutil
from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from harness import toolchain
from harness.cli import histc
from harness.deploying import ORCHESTRATION, Warehouse, deploy, described, numbers
from harness.engine import EngineError
from harness.evolving import load
from harness.loads.random_changes import Changes
from harness.loads.table import Table, assert_same

pytestmark = [pytest.mark.warehouse, pytest.mark.full]

RELEASES_ON_SPARK, RELEASES_ON_TSQL = 4, 7
ON_EVERY_ENGINE, ON_TSQL = 2, 16


def table_in_own_schema(engine, definition, folder, program):
    table = Table(engine, definition, folder, f"random_deploy{next(numbers)}.batches", program)
    table.replace_batches([])
    return table


def assert_alike(deployed, migrated, what):
    def rows(table, names):
        # A column that was widened and removed between two deployments stays narrow, and SQL Server pads it less.
        def value(row, name):
            return row[name].rstrip() if name in padded and row.get(name) else row.get(name)

        return Counter(tuple(value(row, name) for name in names) for row in table.dicts())

    padded = {name for name, kind in migrated.stored.items() if kind.name in ("char", "nchar")}
    views = {view: deployed.history[:-1] + (deployed.history[-1] + view,) for view in ["_current", "_changes"]}
    for role, name in (deployed.owned | views).items():
        found = deployed.engine.rows(name)
        expected = migrated.engine.rows((*name[:-1], name[-1].replace(deployed.name, migrated.name)))
        # One that came and went between two deployments was never loaded.
        assert set(found.columns) <= set(expected.columns)
        names = [name for name in expected.columns if name != "Landing_Table"]
        assert_same(rows(found, names), rows(expected, names), f"{role} after {what}")


def play(engine, seed, folder, first_release):
    changes, tally = Changes(seed, ORCHESTRATION), Counter()
    random, first = changes.random, changes.definition()
    if first_release:
        # It stores every column, and on SQL Server it cannot load char or varchar.
        changes.sequence.options.clear()
        for own in [changes.key, *changes.others]:
            while engine.target == "tsql" and own.column().type.name in ("char", "varchar"):
                own.width += 1
        first = replace(changes.definition(), options={})
        engine = engine.using(replace(engine.session, zone="UTC")) if engine.target == "spark" else engine
    deployed, migrated = (table_in_own_schema(engine, first, folder, first_release) for _ in range(2))

    def load_both(batch_id):
        rows = changes.delivery(batch_id)
        for table in (deployed, migrated):
            load(table, batch_id, rows)

    load_both(1)
    deployed.upgrade()
    migrated.upgrade()
    last = RELEASES_ON_SPARK if engine.target == "spark" else RELEASES_ON_TSQL
    for release in range(1, last + 1):
        changes.change()
        today = changes.definition()
        deployed.define(today)
        # `histc diff` refuses what may be a rename, so the columns that go leave first.
        kept = [column for column in migrated.definition.columns if column.name in {own.name for own in today.columns}]
        for definition in (replace(migrated.definition, columns=kept), today):
            migrated.define(definition)
            if migrated.write_migration():
                migrated.run("migrate")

        fate = "deployed" if release == last else random.choice(["skipped", "interrupted", "deployed"])
        tally[fate] += 1
        if fate == "skipped":
            continue
        if fate == "interrupted" or random.random() < 0.5:
            stop_after = random.randrange(6) if engine.target == "spark" else random.randrange(20, 140)
            deploy(engine, deployed.output, confirm=deployed.name, stop_after=stop_after)
        if fate == "deployed":
            try:
                deploy(engine, deployed.output)
            except EngineError as error:
                assert "If that is a rename" in str(error)
                tally["confirmed"] += 1
                deploy(engine, deployed.output, confirm=deployed.name)
            assert deploy(engine, deployed.output) == ""
            migrated.run("views")
            load_both(release + 1)
            assert_alike(deployed, migrated, f"release {release} of seed {seed}: {changes.made}")
    return tally + Counter(changes.made)


def case(seed):
    return pytest.param(seed, marks=[] if seed < ON_EVERY_ENGINE else pytest.mark.engines("tsql", "fabric"))


@pytest.mark.parametrize("seed", [case(seed) for seed in range(ON_TSQL)])
def test_random_deployments(engine, seed, in_flight, tmp_path, tally):
    """The tables of an odd seed were made by the first release."""
    released = toolchain.release(toolchain.RELEASES[0]).histc
    tally.update(in_flight(lambda engine, seed: play(engine, seed, tmp_path, released if seed % 2 else None)))


@pytest.mark.engines("tsql", "fabric", "spark35")
def test_it_refuses_the_types_that_diff_refuses(engine, tmp_path):
    random = Random(0)
    families = [
        ["bit", "tinyint", "int", "bigint", "smallmoney", "money", "real", "float"]
        + ["decimal(10,0)", "decimal(9,4)", "decimal(14,4)", "decimal(19,4)", "decimal(19,5)", "decimal(38,18)"],
        [
            "char(5)",
            "nchar(5)",
            "varchar(5)",
            "varchar(6)",
            "nvarchar(5)",
            "nvarchar(4000)",
            "varchar(max)",
            "varbinary(5)",
        ],
        [
            "date",
            "time(0)",
            "time(7)",
            "smalldatetime",
            "datetime",
            "datetime2(3)",
            "datetime2(7)",
            "datetimeoffset(7)",
        ],
    ]
    # Few to a table, and one table at a time: T-SQL cuts a long error short.
    for _ in range(1 if engine.target == "spark" else 8):
        house = Warehouse(engine, tmp_path)
        pairs = [random.sample(random.choice(families), 2) for _ in range(100 if engine.target == "spark" else 12)]
        old, new = ({"Id": "int"} | {f"c{at}": own[side] for at, own in enumerate(pairs)} for side in (0, 1))
        house.define(a=described(old))
        house.deploy()
        shutil.copy(tmp_path / "objects.yaml", tmp_path / "old.yaml")
        house.define(a=described(new))
        report = histc(tmp_path, "diff", "old.yaml", "objects.yaml", "--target", engine.target, status=1)
        refused = set(re.findall(r"Column `(\w+)` cannot change", report))
        assert set(re.findall(r"column (\w+) cannot change", house.refusal())) == refused != set()

        house.define(a=described(new | {name: old[name] for name in refused}))
        house.deploy()
