"""On Fabric, a run names the default lakehouse when it creates a schema. Spark's own catalog stands in for it."""

from types import SimpleNamespace

import pytest

from harness.deploying import Warehouse, described, runner_of
from harness.spark.runner import RunnerSession

pytestmark = pytest.mark.engines("spark35")


@pytest.mark.parametrize(
    ("lakehouse", "database", "prefix"),
    [
        ("spark_catalog", None, "`spark_catalog`."),
        pytest.param("Other", "spark_catalog", "spark_catalog.", marks=pytest.mark.full),
        pytest.param("<no-lakehouse-specified>", None, "", marks=pytest.mark.full),
        pytest.param(None, None, "", marks=pytest.mark.full),
    ],
)
def test_a_deployment_and_a_first_run_name_the_lakehouse(engine, tmp_path, lakehouse, database, prefix):
    house = Warehouse(engine, tmp_path)
    house.project["History"] |= {"Database": database} if database else {}
    house.define(a=described({"Id": "int"}))
    (runner, shown), spark = runner_of(house.output), RunnerSession(engine)
    spark.conf = SimpleNamespace(get={"trident.lakehouse.name": lakehouse}.get)
    expected = f"CREATE SCHEMA IF NOT EXISTS {prefix}{house.schema}"

    runner["PROJECT"].deployment.deploy(spark, dry_run=True)
    assert f"\n{expected};\n" in shown[0]
    runner["execute"](spark, runner["PROJECT"].create_log[0])
    assert spark.succeeded[-1].strip() == expected
