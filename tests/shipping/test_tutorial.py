"""The tutorial's own commands, files and statements give what it shows."""

import os
import subprocess
from pathlib import Path

import pytest

from harness import manual, toolchain
from harness.spark.engine import FOR_A_FEW_ROWS
from harness.spark.process import SETTINGS

PAGE = toolchain.ROOT / "docs/tutorial.md"


@pytest.mark.full
@pytest.mark.own_spark
def test_a_reader_follows_the_tutorial(tmp_path):
    spark = toolchain.spark("3.5")
    settings = SETTINGS | FOR_A_FEW_ROWS | {"spark.driver.extraClassPath": spark.class_path}
    (tmp_path / "spark-defaults.conf").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    path = os.pathsep.join([str(toolchain.histc().parent), str(spark.python.parent), spark.env["PATH"]])
    env = spark.env | {"SPARK_CONF_DIR": str(tmp_path), "PATH": path, "PYTHONUTF8": "1"}
    (tmp_path / "empty").mkdir()
    command = [spark.python, "-P", Path(__file__).with_name("reader.py"), PAGE]
    done = subprocess.run(command, cwd=tmp_path / "empty", env=env, capture_output=True, text=True, timeout=1800)
    print(done.stdout)
    assert done.returncode == 0, done.stderr[-3000:]
    shown = "".join(manual.fenced(PAGE.read_text("utf-8"), "text")).splitlines()
    assert done.stdout.count("as on the page: ") == len(shown) > 0
