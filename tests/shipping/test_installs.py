"""Each way to install histc, from a git repository of this checkout's files, and used far from it."""

import shutil
import subprocess
import sys

import pytest

from harness import toolchain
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


def test_the_wheel(repository, tools, tmp_path):
    call(tools / "maturin", "build", "--release", "--out", tmp_path / "dist", env=CHEAP_BUILD, cwd=repository)
    (wheel,) = (tmp_path / "dist").glob("histc-*-py3-none-*.whl")
    pip_install(tmp_path, wheel)
    assert_it_works(tmp_path)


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
    revision = call("git", "rev-parse", "HEAD", cwd=repository).strip()
    hooks = "[{id: histc-check}, {id: histc-build-check}]"
    (project / ".pre-commit-config.yaml").write_text(
        f"repos: [{{repo: {repository}, rev: '{revision}', hooks: {hooks}}}]"
    )
    commit(project)

    def pre_commit():
        env = CHEAP_BUILD | {"PRE_COMMIT_HOME": str(tmp_path / "hooks")}
        return call(tools / "pre-commit", "run", "--all-files", env=env, cwd=project)

    with pytest.raises(ToolError, match="Out of date"):
        pre_commit()
    histc(project, "build")
    assert pre_commit().count("Passed") == 2
    example = project / "objects/example.yaml"
    example.write_text(example.read_text().replace("IsPrimaryKey: true", "IsPrimaryKey: false"))
    with pytest.raises(ToolError, match="no-primary-key"):
        pre_commit()
