import shutil
import subprocess

import pytest
import yaml

from sparkwright.gitops import repository
from tests.support.commands import run
from tests.support.gitops import shell_environment, sparkwright
from tests.support.rendering import files_under, kustomize_build, objects_in, reconciler, run_tool

REPO = "https://git.example.com/spark.git"
CLUSTER = "clusters/dev/spark.yaml"


def cluster_objects(root, environment):
    return list(yaml.safe_load_all((root / "clusters" / environment / "spark.yaml").read_text()))


def flux_build(root, kustomization):
    """With a variable set, as in many clusters, so that Flux substitutes."""
    file = root.parent / "kustomization-under-test.yaml"
    spec = kustomization["spec"] | {"postBuild": {"substitute": {"cluster": "test"}}}
    file.write_text(yaml.safe_dump(kustomization | {"spec": spec}))
    options = ["--path", root / spec["path"], "--kustomization-file", file, "--dry-run", "--strict-substitute"]
    return objects_in(run_tool("flux", "build", "kustomization", kustomization["metadata"]["name"], *options).stdout)


@pytest.mark.slow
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
    assert paths == ["operator/dev", "jobs/dev"]
    assert all((tmp_path / path).is_dir() for path in paths)
    assert "2 manifests and 3 values files: 0 errors, 0 warnings" in sparkwright("lint", "--strict", tmp_path).stderr


class Repository:
    """A new repository with one environment, as the working directory."""

    def __init__(self, root, tool):
        self.root, self.tool = root, tool
        sparkwright("init", root, "--tool", tool, "-e", "dev")

    def write(self, name, content):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(content if isinstance(content, str) else yaml.safe_dump(content))

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def make(self, *arguments):
        command = ["make", "--silent", *arguments]
        return subprocess.run(command, cwd=self.root, env=shell_environment(), capture_output=True, text=True)

    def check(self, status):
        """The last step of `make check`."""
        return sparkwright("gitops", "check", "-e", "dev", status=status).output

    def synced(self):
        """What the two syncs apply. Argo CD runs `kustomize build` where a folder has a kustomization."""
        *_, operator, jobs = cluster_objects(self.root, "dev")
        if self.tool == "flux":
            return flux_build(self.root, operator) | flux_build(self.root, jobs)
        assert "directory" not in jobs["spec"]["source"]
        return kustomize_build(operator["spec"]["source"]["path"]) | kustomize_build(jobs["spec"]["source"]["path"])


@pytest.fixture(params=["argocd", "flux"])
def new(request, tmp_path, monkeypatch):
    repository = Repository(tmp_path / "repository", request.param)
    monkeypatch.chdir(repository.root)
    return repository


@pytest.mark.slow
def test_a_team_gets_its_namespace_its_job_and_its_generated_names(new):
    job = yaml.safe_load((new.root / "jobs/dev/pi.yaml").read_text()) | {"metadata": {"name": "load"}}
    job["spec"] |= {"sparkConfigMap": "conf", "sparkConfSecretRefs": {"spark.a": {"name": "login", "key": "a"}}}
    new.write("jobs/dev/etl/load.yaml", job)
    team = {
        "namespace": "etl",
        "resources": ["load.yaml"],
        "components": ["../../../generated/spark-fields"],
        "configMapGenerator": [{"name": "conf", "literals": ["a=b"]}],
        "secretGenerator": [{"name": "login", "literals": ["a=b"]}],
        "images": [{"name": "apache/spark", "newName": "example.com/spark"}],
    }
    new.write("jobs/dev/etl/kustomization.yaml", team)
    new.edit("values.yaml", '"spark-jobs"', '"spark-jobs", "etl"')
    assert "add etl to `resources` in jobs/dev/kustomization.yaml" in new.check(1)
    new.edit("jobs/dev/kustomization.yaml", "- pi.yaml", "- pi.yaml\n  - etl")
    assert "+  name: etl" in new.check(1)

    made = new.make("render", "check")
    assert made.returncode == 0, made.stdout + made.stderr
    synced = new.synced()
    assert ("Namespace", "", "etl") in synced
    spec = synced["SparkApplication", "etl", "load"]["spec"]
    assert ("ConfigMap", "etl", spec["sparkConfigMap"]) in synced
    assert ("Secret", "etl", spec["sparkConfSecretRefs"]["spark.a"]["name"]) in synced
    assert spec["image"].startswith("example.com/spark:")


@pytest.mark.parametrize("new", ["flux"], indirect=True)
@pytest.mark.slow
def test_make_check_fails_on_a_job_that_is_not_listed_and_passes_with_no_job(new):
    new.edit("jobs/dev/kustomization.yaml", "  - pi.yaml\n", "")
    unlisted = new.make("check")
    assert (unlisted.returncode, "add pi.yaml to `resources`" in unlisted.stdout) == (2, True)
    (new.root / "jobs/dev/pi.yaml").unlink()
    assert new.make("check").returncode == 0
    assert "SparkApplication" not in {kind for kind, _, _ in new.synced()}


@pytest.mark.parametrize("new", ["argocd"], indirect=True)
@pytest.mark.parametrize("file", ["jobs/a.yaml", "jobs/staging/a.yml", "jobs/dev/team/a.json"])
def test_the_check_fails_on_a_job_that_no_sync_includes(new, file):
    new.write(file, (new.root / "jobs/dev/pi.yaml").read_text())
    assert f"{file}:1: error: SparkApplication/pi: no sync includes it" in new.check(1)


@pytest.mark.parametrize(
    ("new", "file", "old", "text", "words"),
    [
        ("argocd", CLUSTER, "path: jobs/dev", "path: jobs/dev\n    directory: {recurse: true}", "with `directory`"),
        ("flux", CLUSTER, "path: ./jobs/dev", "path: ./jobs/dev\n  targetNamespace: a", "with `targetNamespace`"),
        ("flux", CLUSTER, "path: ./jobs/dev", "path: ./jobs/div", "jobs/div has no kustomization.yaml"),
        ("flux", "operator/dev/kustomization.yaml", "- ../../generated", "#", "creates these namespaces"),
    ],
    indirect=["new"],
)
def test_the_check_fails_on_a_sync_that_builds_something_else(new, file, old, text, words):
    new.edit(file, old, text)
    assert words in new.check(1)


def test_only_flux_loads_a_file_from_outside_the_kustomization(new):
    (new.root / "jobs/dev/pi.yaml").rename(new.root / "jobs/pi.yaml")
    new.edit("jobs/dev/kustomization.yaml", "- pi.yaml", "- ../pi.yaml")
    assert ("is not in or below" in new.check(2 if new.tool == "argocd" else 0)) == (new.tool == "argocd")


@pytest.mark.parametrize("new", ["flux"], indirect=True)
def test_the_workflow_puts_the_plan_in_its_summary(new):
    commit = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--all", "--message=a"]
    for step in (["git", "init"], ["git", "add", "."], commit):
        run(*step, cwd=new.root)
    new.edit("jobs/dev/kustomization.yaml", "resources:", "images: [{name: apache/spark, newTag: next}]\nresources:")
    run(*commit, cwd=new.root)
    steps = yaml.safe_load((new.root / ".github/workflows/spark.yaml").read_text())["jobs"]["check"]["steps"]
    summary = new.root / "summary.md"
    run("bash", "-ec", steps[-1]["run"], cwd=new.root, env=shell_environment() | {"GITHUB_STEP_SUMMARY": str(summary)})
    assert "| **rerun** | `SparkApplication spark-jobs/pi` | `spec.image` |" in summary.read_text()
    assert new.make("plan", "BASE=HEAD^", "PLAN_FLAGS=--fail-on rerun").returncode == 2


@pytest.mark.parametrize("new", ["flux"], indirect=True)
def test_the_generated_folder_can_be_written_anew(new):
    before = files_under(new.root / "generated")
    shutil.rmtree(new.root / "generated")
    assert "generated: 4 files changed" in sparkwright("gitops", "render", "-e", "dev").stderr
    assert "is up to date" in sparkwright("gitops", "render", "-e", "dev").stderr
    assert files_under(new.root / "generated") == before


def test_flux_builds_the_operator_and_the_jobs(tmp_path, check_with_flux):
    root = tmp_path / "repository"
    sparkwright("init", root, "--tool", "flux", "--image", "registry.example.com:5000/sparkwright:1.10")
    objects = cluster_objects(root, "prod")
    for obj in objects:
        check_with_flux(obj)
    operator, jobs = (flux_build(root, obj) for obj in objects if obj["kind"] == "Kustomization")
    assert list(jobs) == [("SparkApplication", "spark-jobs", "pi")]
    assert reconciler(operator)["image"] == "registry.example.com:5000/sparkwright:1.10"
    expected = kustomize_build(root / "operator/prod")
    assert {key: obj | {"metadata": None} for key, obj in operator.items()} == {
        key: obj | {"metadata": None} for key, obj in expected.items()
    }
    made = {name for kind, _, name in operator if kind == "Namespace"}
    assert {namespace for _, namespace, _ in operator | jobs} - {""} == made


@pytest.mark.parametrize(
    "existing", ["README.md", "jobs/dev/pi.yaml", "deploy/mine.yaml", "generated/mine.yaml", "jobs"]
)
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


def add_sync(new, folder, file="clusters/dev/team.yaml"):
    sync = cluster_objects(new.root, "dev")[-1] | {"metadata": {"name": folder.replace("/", "-")}}
    sync["spec"].get("source", sync["spec"])["path"] = folder
    new.write(file, sync)


@pytest.mark.parametrize(
    ("new", "folder"), [("argocd", "jobs/team"), ("flux", "teams/red"), ("flux", "operator/dev")], indirect=["new"]
)
def test_what_any_sync_builds_is_linted_with_the_environments_values(new, folder):
    new.write(f"{folder}/stray.yaml", (new.root / "jobs/dev/pi.yaml").read_text().replace("spark-jobs", "elsewhere"))
    if folder == "operator/dev":
        new.edit(f"{folder}/kustomization.yaml", "resources:", "resources:\n  - stray.yaml")
    else:
        new.write(f"{folder}/kustomization.yaml", {"resources": ["stray.yaml"]})
        add_sync(new, folder)
    assert f"{folder}/stray.yaml:5: error: SparkApplication/pi: metadata.namespace: the operator does" in new.check(1)


@pytest.mark.parametrize("new", ["flux"], indirect=True)
def test_a_sync_of_syncs_is_followed_and_other_peoples_are_left_alone(new):
    add_sync(new, "apps")
    add_sync(new, "web", "apps/web.yaml")
    new.write("web/settings.yaml", {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}})
    new.check(0)
    new.write("web/job.yaml", (new.root / "jobs/dev/pi.yaml").read_text())
    assert "web has no kustomization.yaml" in new.check(1)


@pytest.mark.parametrize("new", ["flux"], indirect=True)
def test_the_check_fails_on_any_object_that_is_not_listed(new):
    new.write("jobs/dev/settings.yaml", {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}})
    assert "ConfigMap/settings: no sync includes it; add settings.yaml to `resources`" in new.check(1)


def test_only_argo_cd_gives_a_job_its_namespace(new):
    new.edit("jobs/dev/pi.yaml", '  namespace: "spark-jobs"\n', "")
    assert ("metadata.namespace: is missing" in new.check(int(new.tool == "flux"))) == (new.tool == "flux")


@pytest.mark.parametrize("new", ["flux"], indirect=True)
def test_the_operator_must_come_from_the_environments_own_overlay(new):
    shutil.copytree(new.root / "deploy/overlays/dev", new.root / "deploy/overlays/prod")
    new.edit("operator/dev/kustomization.yaml", "overlays/dev", "overlays/prod")
    assert "install the operator from deploy/overlays/prod; list ../../deploy/overlays/dev" in new.check(1)
    new.edit("operator/dev/kustomization.yaml", "- ../../deploy", "#")
    assert "do not install deploy/overlays/dev" in new.check(1)
