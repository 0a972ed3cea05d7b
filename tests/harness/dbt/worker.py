"""Runs under dbt's own interpreter, in a dbt project's folder. dbt takes over the session that it finds."""

import json
import sys

from dbt.cli.main import dbtRunner
from pyspark.sql import SparkSession


def main() -> None:
    work = json.load(sys.stdin)
    spark = SparkSession.builder.config(map=work["settings"]).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for step in work["steps"]:
        if isinstance(step, str):
            spark.sql(step)
        elif not (result := dbtRunner().invoke([*step, "--profiles-dir", "."])).success:
            sys.exit(f"dbt {step[0]} failed: {result.exception}")
    spark.stop()


if __name__ == "__main__":
    main()
