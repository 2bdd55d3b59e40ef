"""The distribution works away from the checkout. These need a package index, but no node."""

import os
import shutil
import sys

import pytest

from tests.support.commands import CHECKOUT, run

VALUES = CHECKOUT / "examples/values/teams.yaml"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A Git repository of the checkout as it is now, without what Git ignores."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT).split("\0"):
        if (CHECKOUT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, copy / name)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"]
    for step in (["init"], ["add", "."], ["commit", "--message=Snapshot"]):
        run(*git, *step, cwd=copy)
    return copy


def wheel(repository, directory):
    # By way of the source distribution, so that is tested too.
    run(sys.executable, "-m", "build", "--outdir", directory / "dist", repository)
    return next((directory / "dist").glob("*.whl"))


def git_url(repository, _):
    return f"git+{repository.as_uri()}"


def files_in(directory):
    return {file.relative_to(directory): file.read_text() for file in directory.rglob("*") if file.is_file()}


@pytest.mark.parametrize("source", [wheel, git_url])
def test_a_clean_install_renders_what_the_checkout_renders(repository, tmp_path, source):
    clean = {"cwd": tmp_path, "env": {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}}
    programs = tmp_path / "venv/bin"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    run(*pip, "install", "--no-compile", source(repository, tmp_path), **clean)

    from_source = os.environ | {"PYTHONPATH": f"{repository}/generator{os.pathsep}{repository}/sidecar"}
    for form in ("manifests", "helm", "kustomize"):
        render = ["render", "-f", VALUES, "--format", form, "-o"]
        run(programs / "sparkwright", *render, tmp_path / "installed" / form, **clean)
        run(sys.executable, "-m", "sparkwright", *render, tmp_path / "checkout" / form, env=from_source)
        installed = files_in(tmp_path / "installed" / form)
        assert any("kind: Deployment" in text for text in installed.values())
        assert installed == files_in(tmp_path / "checkout" / form)

    (package,) = (tmp_path / "venv").glob("lib/*/site-packages/sparkwright")
    for folder in ("console/templates", "console/static"):
        assert files_in(package / folder) == files_in(repository / "generator/sparkwright" / folder) != {}
    assert "--allowed-host" in run(programs / "python", "-m", "sparkwright.console", "--help", **clean)

    # Listing the commands imports each of them, which shows up a dependency that is not declared.
    assert "sandbox" in run(programs / "sparkwright", "--help", **clean)
    assert "--namespaces" in run(programs / "sparkwright-sidecar", "--help", **clean)
