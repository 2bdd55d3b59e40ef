import shlex

import jsonschema
import pytest

from tests.support.commands import CHECKOUT, run
from tests.support.gitops import printed, shell_blocks, shell_environment, sparkwright
from tests.support.rendering import kustomize_build

REPO = "https://git.example.com/spark.git"
EXAMPLES = sorted(path for tool in ("argocd", "flux") for path in (CHECKOUT / "examples" / tool).iterdir())


def specs(*args):
    return {f"{obj['kind']}/{obj['metadata']['name']}": obj.get("spec") for obj in printed("gitops", *args)}


def test_argo_cd_gets_one_application_for_the_operator_and_one_for_the_jobs():
    made = specs("argocd", "--repo", REPO, "--path", "./deploy/", "--jobs-path", "jobs", "--job-namespace", "no")
    operator, jobs = made.pop("Application/sparkwright"), made.pop("Application/sparkwright-jobs")
    assert list(made) == ["Namespace/spark-operator", "Namespace/no", "ConfigMap/argocd-cm-spark"]
    assert operator["source"] == {"repoURL": REPO, "targetRevision": "main", "path": "deploy"}
    assert (operator["destination"]["namespace"], jobs["destination"]["namespace"]) == ("spark-operator", "no")
    assert jobs["source"]["path"] == "jobs"


def test_argo_cd_may_prune_the_last_job_but_never_the_whole_operator():
    made = specs("argocd", "--repo", REPO, "--jobs-path", "jobs")
    assert made["Application/sparkwright-jobs"]["syncPolicy"]["automated"]["allowEmpty"] is True
    assert "allowEmpty" not in made["Application/sparkwright"]["syncPolicy"]["automated"]


@pytest.mark.parametrize("tool", ["argocd", "flux"])
def test_a_jobs_folder_needs_a_file_that_stays(tool):
    assert "commit jobs/.gitkeep" in sparkwright("gitops", tool, "--repo", REPO, "--jobs-path", "jobs").stderr
    assert ".gitkeep" not in sparkwright("gitops", tool, "--repo", REPO).stderr


@pytest.mark.parametrize(("flag", "directory"), [("", None), ("--no-recurse", None), ("--recurse", {"recurse": True})])
def test_argo_cd_never_passes_over_subfolders_in_silence(flag, directory):
    options = ("argocd", "--repo", REPO, "--jobs-path", "jobs", *flag.split())
    assert specs(*options)["Application/sparkwright-jobs"]["source"].get("directory") == directory
    assert ("subfolders" in sparkwright("gitops", *options).stderr) == (not flag)


def test_a_namespace_that_leaves_git_stays_and_puts_nothing_out_of_sync():
    annotations = printed("gitops", "argocd", "--repo", REPO)[0]["metadata"]["annotations"]
    assert "Prune=false" in annotations["argocd.argoproj.io/sync-options"]
    assert annotations["argocd.argoproj.io/compare-options"] == "IgnoreExtraneous"


@pytest.mark.parametrize("tool", ["argocd", "flux"])
def test_namespaces_that_are_declared_elsewhere_can_be_left_out(tool):
    namespace, *others = printed("gitops", tool, "--repo", REPO)
    assert (namespace["kind"], printed("gitops", tool, "--repo", REPO, "--no-namespaces")) == ("Namespace", others)


@pytest.mark.parametrize(("jobs_path", "is_noted"), [(".", True), ("jobs", False)])
def test_flux_notes_an_install_within_the_jobs_folder(jobs_path, is_noted):
    assert ("two syncs" in sparkwright("gitops", "flux", "--jobs-path", jobs_path).stderr) == is_noted


def test_helm_values_count_from_the_repositorys_root_in_both_tools():
    options = ("--repo", REPO, "--format", "helm", "--path", "chart", "-f", "prod.yaml", "--name", "spark")
    helm = specs("argocd", *options)["Application/spark"]["source"]["helm"]
    assert helm == {"releaseName": "spark", "valueFiles": ["/prod.yaml"]}
    release = specs("flux", *options)["HelmRelease/spark"]
    assert release["chart"]["spec"]["valuesFiles"] == ["./chart/values.yaml", "./prod.yaml"]
    assert len(release["healthCheckExprs"]) == 5


def test_with_no_repository_argo_cd_gets_its_checks_and_flux_reads_its_own_source():
    assert list(specs("argocd")) == ["ConfigMap/argocd-cm-spark"]
    told = sparkwright("gitops", "argocd").stderr
    assert "add --repo" in told
    assert "kubectl patch configmap argocd-cm" in told
    assert specs("flux")["Kustomization/sparkwright"]["sourceRef"]["name"] == "flux-system"


def test_the_config_map_is_a_kustomize_patch_for_argo_cds_own(tmp_path):
    (tmp_path / "health.yaml").write_text(sparkwright("gitops", "argocd").stdout)
    (tmp_path / "theirs.yaml").write_text(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\ndata: {a: b}\n"
    )
    documented = (CHECKOUT / "docs/gitops.md").read_text().split("```yaml\n")[1].split("```")[0]
    (tmp_path / "kustomization.yaml").write_text(f"resources: [theirs.yaml]\n{documented}")
    (patch,) = printed("gitops", "argocd", "--only", "config")

    assert kustomize_build(tmp_path)["ConfigMap", "", "argocd-cm"]["data"] == {"a": "b", **patch["data"]}


@pytest.mark.parametrize(
    ("revision", "ref"),
    [("1.10", {"branch": "1.10"}), ("refs/tags/v1", {"name": "refs/tags/v1"}), ("1" * 40, {"commit": "1" * 40})],
)
def test_flux_gets_a_source_in_its_own_spelling(revision, ref):
    source = specs("flux", "--repo", "git@git.example.com:a/b.git", "--revision", revision)["GitRepository/sparkwright"]
    assert (source["url"], source["ref"]) == ("ssh://git@git.example.com/a/b.git", ref)


@pytest.mark.parametrize(
    "options",
    [
        "",
        f"--repo {REPO} --jobs-path jobs --wait-for completed",
        "--format helm -f a.yaml",
        "--format helm --jobs-path j",
    ],
)
def test_flux_objects_fit_fluxs_own_crds(check_with_flux, options):
    objects = printed("gitops", "flux", *options.split())
    for obj in objects:
        check_with_flux(obj)
    objects[-1]["spec"]["misspelt"] = True
    with pytest.raises(jsonschema.ValidationError):
        check_with_flux(objects[-1])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("argocd --path deploy/prod", "add --repo"),
        (f"argocd --repo {REPO} --only config", "--repo has no effect"),
        (f"argocd --repo {REPO} --only applications --wait-for completed", "--wait-for has no effect"),
        (f"argocd --repo {REPO} --recurse", "add --jobs-path"),
        (f"argocd --repo {REPO} --jobs-path . --recurse", "--path is inside --jobs-path"),
        ("argocd --only config --recurse", "--recurse has no effect"),
        ("argocd --repo spark", "must be a Git address"),
        ("argocd --repo https://me:hunter2@git.example.com/a", "holds a password"),
        ("flux --path ../elsewhere", "inside the repository"),
        ("flux --path /deploy", "inside the repository"),
        ("flux -f values.yaml", "needs --format helm"),
        ("flux --no-namespaces --job-namespace a", "has no effect"),
        ("flux --jobs-path ./deploy", "give each its own"),
        ("flux --revision v1", "needs --repo"),
        (f"flux --repo {REPO} --revision HEAD", "cannot follow HEAD"),
        ("flux --repo git://git.example.com/a", "Flux cannot read"),
        ("flux --timeout 5", "must be a duration"),
        ("flux -n Spark", "lower-case"),
    ],
)
def test_a_bad_option_is_named_and_nothing_is_printed(arguments, words):
    result = sparkwright("gitops", *arguments.split(), status=2)
    assert words in result.stderr
    assert "hunter2" not in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_an_example_is_what_its_first_line_prints(path):
    first, _, rest = path.read_text().partition("\n")
    assert sparkwright(*shlex.split(first.removeprefix("# sparkwright "))).stdout == rest


@pytest.mark.parametrize("heading", ["Start a repository", "Sync an install"])
def test_the_commands_of_the_docs_run(tmp_path, heading):
    (block,) = shell_blocks(CHECKOUT / "docs/gitops.md", heading)
    run("bash", "-euc", block, cwd=tmp_path, env=shell_environment())
    assert list(tmp_path.iterdir())
