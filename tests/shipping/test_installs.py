"""Each way to install histc, from a git repository of this checkout's files, and used far from it."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from harness import manual, toolchain
from harness.cli import commit, histc
from harness.toolchain import ROOT, ToolError, call

pytestmark = pytest.mark.full

# Every install compiles. Unoptimised and in one folder, only the first has to compile the dependencies.
CHEAP_BUILD = {
    "CARGO_TARGET_DIR": str(ROOT / "target/installs"),
    "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
    "CARGO_PROFILE_RELEASE_LTO": "off",
}


@pytest.fixture(scope="module")
def tools():
    return toolchain.venv("packaging", "maturin==1.16.0", "pre-commit==4.7.0")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in listed.decode().split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    commit(folder)
    return folder


def pip_install(folder, package):
    call(sys.executable, "-m", "venv", folder)
    call(folder / "bin/pip", "install", package, env=CHEAP_BUILD, cwd=folder)


def assert_it_works(folder):
    project = folder / "project"
    project.mkdir()
    for command in (["init"], ["check", "--deny-warnings"], ["build"], ["test", "--self", "--out", "."]):
        call(folder / "bin/histc", *command, cwd=project)
    assert "MERGE INTO his.example_customers" in (project / "generated/spark/example_customers/load.sql").read_text()


@pytest.fixture(scope="module")
def wheel(repository, tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    call(tools / "maturin", "build", "--release", "--out", folder, env=CHEAP_BUILD, cwd=repository)
    (built,) = folder.glob("histc-*-py3-none-*.whl")
    return built


def shell(script, folder, programs):
    """With no duckdb but the one that was installed."""
    return call("bash", "-e", "-c", script, cwd=folder, env={"PATH": f"{programs}:/usr/bin:/bin"})


def test_the_readme_leads_from_the_wheel_to_history(wheel, repository, tmp_path):
    pip_install(tmp_path, wheel)
    assert_it_works(tmp_path)
    readme = (ROOT / "README.md").read_text("utf-8")
    install, command = manual.fenced(readme, "sh")[0].splitlines()
    assert install == "pip install ."
    assert shell(command, repository, tmp_path / "bin") == manual.fenced(readme, "text")[0]


def test_the_action_installs_histc_with_duckdb(wheel, repository, tmp_path):
    steps = {step["id"]: step["run"] for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]}
    env = {"RUNNER_TEMP": str(tmp_path), "RUNNER_OS": "Linux", "GITHUB_PATH": str(tmp_path / "path")}
    env |= {"WHEEL": str(wheel), "PATH": f"{toolchain.test_tools()}:{os.environ['PATH']}"}
    call("bash", "-e", "-c", steps["install"], env=env)
    added = (tmp_path / "path").read_text().strip()
    assert shell(f"PROJECT=examples; {steps['test']}", repository, added).endswith(" passed, 0 failed\n")


def test_the_packaged_crate(repository, tmp_path):
    call("cargo", "package", "--locked", "--no-verify", "--target-dir", tmp_path / "packaged", cwd=repository)
    (crate,) = (tmp_path / "packaged/package").glob("*.crate")
    call("tar", "xzf", crate, cwd=tmp_path)
    call("cargo", "install", "--locked", "--path", crate.stem, "--root", tmp_path, env=CHEAP_BUILD, cwd=tmp_path)
    assert_it_works(tmp_path)


def test_cargo_from_a_git_url(repository, tmp_path):
    call(
        "cargo", "install", "--locked", "--git", repository.as_uri(), "--root", tmp_path, env=CHEAP_BUILD, cwd=tmp_path
    )
    assert_it_works(tmp_path)


def test_pip_from_a_git_url(repository, tmp_path):
    pip_install(tmp_path, f"git+{repository.as_uri()}")
    assert_it_works(tmp_path)


def test_the_hooks_under_pre_commit(repository, tools, tmp_path):
    project = tmp_path / "project"
    histc(tmp_path, "init", project)
    shutil.copytree(ROOT / "examples/deliveries", project / "deliveries")
    shutil.copytree(ROOT / "examples/objects", project / "objects", dirs_exist_ok=True)
    (project / "objects/example.yaml").unlink()
    revision = call("git", "rev-parse", "HEAD", cwd=repository).strip()
    hooks = "[{id: histc-check}, {id: histc-build-check}, {id: histc-test}]"
    (project / ".pre-commit-config.yaml").write_text(
        f"repos: [{{repo: {repository}, rev: '{revision}', hooks: {hooks}}}]"
    )
    commit(project)

    def pre_commit():
        env = CHEAP_BUILD | {"PRE_COMMIT_HOME": str(tmp_path / "hooks")}
        return call(tools / "pre-commit", "run", "--all-files", env=env, cwd=project)

    with pytest.raises(ToolError, match="is out of date"):
        pre_commit()
    histc(project, "build")
    assert pre_commit().count("Passed") == 3
    example = project / "objects/erp/invoices.yaml"
    example.write_text(example.read_text().replace("delete: 1", "delete: 2"))
    with pytest.raises(ToolError, match="FAILED erp_invoices"):
        pre_commit()
    example.write_text(example.read_text().replace("IsPrimaryKey: true", "IsPrimaryKey: false"))
    with pytest.raises(ToolError, match="no-primary-key"):
        pre_commit()
