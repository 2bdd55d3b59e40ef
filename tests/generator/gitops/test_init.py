import subprocess

import pytest
import yaml

from sparkwright.gitops import repository
from tests.support.commands import run
from tests.support.gitops import shell_environment, sparkwright
from tests.support.rendering import files_under, kustomize_build, objects_in, reconciler, run_tool

REPO = "https://git.example.com/spark.git"


def cluster_objects(root, environment):
    return list(yaml.safe_load_all((root / "clusters" / environment / "spark.yaml").read_text()))


def flux_build(root, kustomization):
    """With a variable set, as in many clusters, so that Flux substitutes."""
    file = root.parent / "kustomization-under-test.yaml"
    spec = kustomization["spec"] | {"postBuild": {"substitute": {"cluster": "test"}}}
    file.write_text(yaml.safe_dump(kustomization | {"spec": spec}))
    options = ["--path", root / spec["path"], "--kustomization-file", file, "--dry-run", "--strict-substitute"]
    return objects_in(run_tool("flux", "build", "kustomization", kustomization["metadata"]["name"], *options).stdout)


def test_a_new_repository_passes_its_own_check_until_its_values_drift(tmp_path):
    sparkwright("init", tmp_path, "--repo", REPO, "-e", "prod")
    run("make", "check", cwd=tmp_path, env=shell_environment())
    run_tool("actionlint", tmp_path / ".github/workflows/spark.yaml")
    (tmp_path / "environments/prod.yaml").write_text("replicas: 3\n")
    drifted = subprocess.run(["make", "check"], cwd=tmp_path, env=shell_environment(), capture_output=True, text=True)
    assert drifted.returncode != 0
    assert "+  value: 3" in drifted.stdout
    run("make", "render", cwd=tmp_path, env=shell_environment())
    deployment = kustomize_build(tmp_path / "deploy/overlays/prod")["Deployment", "spark-operator", "sparkwright"]
    assert deployment["spec"]["replicas"] == 3


def test_every_path_that_argo_cd_is_given_exists_and_the_whole_tree_lints_clean(tmp_path):
    sparkwright("init", tmp_path, "--job-namespace", "no", "--job-namespace", "123")
    paths = [obj["spec"]["source"]["path"] for obj in cluster_objects(tmp_path, "dev") if obj["kind"] == "Application"]
    assert paths == ["deploy/overlays/dev", "jobs/dev"]
    assert all((tmp_path / path).is_dir() for path in paths)
    assert "2 manifests and 3 values files: 0 errors, 0 warnings" in sparkwright("lint", "--strict", tmp_path).stderr


def test_argo_cd_reads_the_subfolders_that_the_check_reads(tmp_path):
    sparkwright("init", tmp_path)
    assert cluster_objects(tmp_path, "dev")[-1]["spec"]["source"]["directory"] == {"recurse": True}


@pytest.mark.parametrize("tool", ["argocd", "flux"])
def test_the_jobs_folder_outlives_its_last_job(tmp_path, tool):
    sparkwright("init", tmp_path, "--tool", tool, "-e", "dev")
    run("git", "init", cwd=tmp_path)
    run("git", "add", "--all", cwd=tmp_path)
    run("git", "rm", "--force", "jobs/dev/pi.yaml", cwd=tmp_path)
    assert "0 errors" in sparkwright("lint", "--strict", tmp_path / "jobs/dev").stderr


@pytest.mark.parametrize(
    ("tool", "file", "words"),
    [
        ("argocd", "jobs/dev/team/a.json", None),
        ("argocd", "jobs/a.yaml", "never synced"),
        ("argocd", "jobs/staging/a.yaml", "never synced"),
        ("argocd", "jobs/dev/kustomization.yaml", "Argo CD builds it only once"),
        ("flux", "jobs/dev/team/a.yml", None),
        ("flux", "jobs/dev/pi copy.yaml", None),
        ("flux", "jobs/dev/kustomization.yaml", None),
        ("flux", "jobs/dev/a.json", "never synced"),
    ],
)
def test_the_check_fails_on_a_file_that_the_sync_would_not_read(tmp_path, tool, file, words):
    sparkwright("init", tmp_path, "--tool", tool, "-e", "dev")
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text("{}")
    checked = subprocess.run(["make", "--dry-run", "check"], cwd=tmp_path, capture_output=True, text=True)
    assert (checked.returncode == 0) == (words is None), checked.stderr
    assert words is None or f"{file}: {words}" in checked.stderr


def test_flux_builds_the_operator_and_the_jobs(tmp_path, check_with_flux):
    root = tmp_path / "repository"
    sparkwright("init", root, "--tool", "flux", "--image", "registry.example.com:5000/sparkwright:1.10")
    objects = cluster_objects(root, "prod")
    for obj in objects:
        check_with_flux(obj)
    operator, jobs = (flux_build(root, obj) for obj in objects if obj["kind"] == "Kustomization")
    assert list(jobs) == [("SparkApplication", "spark-jobs", "pi")]
    assert reconciler(operator)["image"] == "registry.example.com:5000/sparkwright:1.10"
    expected = kustomize_build(root / "deploy/overlays/prod")
    assert {key: obj | {"metadata": None} for key, obj in operator.items()} == {
        key: obj | {"metadata": None} for key, obj in expected.items()
    }
    made = {obj["metadata"]["name"] for obj in objects if obj["kind"] == "Namespace"}
    assert {namespace for _, namespace, _ in operator | jobs} - {""} == made


@pytest.mark.parametrize("existing", ["README.md", "jobs/dev/pi.yaml", "deploy/mine.yaml", "jobs"])
def test_nothing_is_written_beside_a_file_that_is_in_the_way(tmp_path, existing):
    (tmp_path / existing).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / existing).write_text("mine")
    before = set(tmp_path.rglob("*"))
    assert "nothing was written" in sparkwright("init", tmp_path, status=2).stderr
    assert set(tmp_path.rglob("*")) == before
    assert files_under(tmp_path) == {existing: "mine"}


def test_a_dangling_link_is_not_written_through(tmp_path):
    (tmp_path / "values.yaml").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(repository.InputError, match=r"already has values\.yaml"):
        repository.create(tmp_path, {"values.yaml": ""})
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize("options", [["-e", "../up"], ["--image", "a b"], ["--job-namespace", "A"], ["--repo", "x"]])
def test_a_bad_option_makes_no_folder(tmp_path, options):
    assert options[1] in sparkwright("init", tmp_path / "new", *options, status=2).stderr
    assert not (tmp_path / "new").exists()
