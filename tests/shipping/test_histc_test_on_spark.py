"""`histc test` through a real spark-submit."""

import re
import shutil

import pytest

from harness.clients import through_spark_submit
from harness.engines import FAR_EAST
from harness.toolchain import ROOT

pytestmark = [pytest.mark.own_spark, pytest.mark.full]

SESSIONS = [("3.5", "UTC"), ("4.1", FAR_EAST)]


def assert_nothing_is_left(folder):
    assert not list(folder.glob("spark-warehouse/*"))


@pytest.mark.parametrize(("version", "zone"), SESSIONS)
def test_the_examples_pass_and_a_wrong_expectation_fails(tmp_path, version, zone):
    """In one project, to start Spark once."""
    project = shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("generated"))
    objects = (ROOT / "tests/engines/tested/objects.yaml").read_text()
    (project / "objects/more.yaml").write_text(objects.replace("Bronze.raw.", "dbo."))
    wrong = (project / "objects/erp/invoices.yaml").read_text().replace("erp_invoices\n", "erp_wrong\n")
    wrong = wrong.replace("Objectname: invoices", "Objectname: wrong").replace("Amount: 94.5 }", "Amount: 95 }")
    (project / "objects/erp/wrong.yaml").write_text(wrong)

    done = through_spark_submit(version, project, zone=zone)
    report = """
FAILED erp_wrong: a closed month is kept
     | step 2: the live rows differ
     | found    InvoiceNumber = 'F-1003', Amount = 94.50
     | expected InvoiceNumber = 'F-1003', Amount = 95.00
"""
    assert done.returncode == 1 and report in done.stdout, done.stdout + done.stderr
    assert "ok     erp_invoices: a closed month is kept\n" in done.stdout and f"Spark {version}" in done.stdout
    assert re.search(r"histc test: \d+ passed, 1 failed\n$", done.stdout)
    assert_nothing_is_left(project)


@pytest.mark.parametrize(("version", "zone"), SESSIONS)
def test_histcs_own_cases_pass(tmp_path, version, zone):
    done = through_spark_submit(version, tmp_path, "--self", zone=zone)
    assert done.returncode == 0, done.stdout + done.stderr
    assert_nothing_is_left(tmp_path)
