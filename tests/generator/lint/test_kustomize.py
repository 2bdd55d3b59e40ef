"""Folders with a kustomization, built by the real Kustomize."""

import os
import subprocess

import pytest
import yaml

from sparkwright.lint.collecting import Collector
from sparkwright.lint.findings import Report
from sparkwright.lint.kustomize import program
from sparkwright.sandbox.toolchain import tool
from tests.support.commands import run
from tests.support.manifests import JOB

HEAD = JOB.partition("spec:")[0] + "spec:\n"
COMPONENT = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
TARGET = "target: {kind: SparkApplication}"
AFTER_HEAD, AFTER_JOB = HEAD.count("\n") + 1, JOB.count("\n") + 1


@pytest.fixture
def tree(here):
    here.write("base/job.yaml", JOB)
    here.write("base/kustomization.yaml", {"resources": ["job.yaml"]})
    here.write("prod/kustomization.yaml", {"resources": ["../base"]})
    return here


def located(here, *arguments):
    return [(each["file"], each["line"], each["rule"]) for each in here.report(*arguments)["findings"]]


def only_message(here, *arguments):
    (finding,) = here.report(*arguments)["findings"]
    return finding["message"]


def collect(*paths):
    collector = Collector(Report())
    collector.add(*paths, named=True)
    return collector


WRITERS = {
    "a patch": ("patches: [{path: more.yaml}]", ("prod/more.yaml", AFTER_HEAD)),
    "a patch under the old key": ("patchesStrategicMerge: [more.yaml]", ("prod/more.yaml", AFTER_HEAD)),
    "a patch, then a prefix": ("namePrefix: p-\npatches: [{path: more.yaml}]", ("prod/more.yaml", AFTER_HEAD)),
    "a transformer's patch": ("transformers: [transformer.yaml]", ("prod/more.yaml", AFTER_HEAD)),
    "a JSON patch": (f"patches: [{{path: ops.yaml, {TARGET}}}]", ("prod/ops.yaml", 4)),
    "an inline patch": (
        f"patches:\n- {TARGET}\n  patch: |\n    - op: add\n      path: /spec/tpye\n      value: 1",
        ("prod/kustomization.yaml", 7),
    ),
    "a component": ("components: [../part]", ("part/more.yaml", AFTER_HEAD)),
    "the later of two": ("components: [../part]\npatches: [{path: more.yaml}]", ("prod/more.yaml", AFTER_HEAD)),
    "a file outside the folder": ("patches: [{path: ../part/more.yaml}]", ("part/more.yaml", AFTER_HEAD)),
}


@pytest.mark.parametrize(("more", "where"), WRITERS.values(), ids=WRITERS)
def test_a_finding_names_what_wrote_the_field(tree, more, where):
    tree.write("prod/kustomization.yaml", f"resources: [../base]\n{more}\n")
    if "ops.yaml" in more:
        tree.write("prod/ops.yaml", "- op: add\n  path: /spec/driver\n  value:\n    coers: 1\n")
    elif "path: more" in more or "[more" in more or "transformer" in more:
        tree.write("prod/more.yaml", HEAD + "  tpye: 1\n")
    transformer = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "t"}, "path": "more.yaml"}
    tree.write("prod/transformer.yaml", transformer)
    tree.write("part/kustomization.yaml", COMPONENT | {"patches": [{"path": "more.yaml"}]})
    tree.write("part/more.yaml", HEAD + "  tpye: 1\n")
    assert located(tree, "prod") == [(*where, "spec")]


def test_a_base_is_seen_only_through_its_overlays_and_told_once(tree):
    tree.write("base/job.yaml", JOB + "  tpye: 1\n")
    tree.write("dev/kustomization.yaml", {"resources": ["../base"]})
    mend = {"target": {"name": "etl"}, "patch": "- {op: remove, path: /spec/tpye}"}
    tree.write("mended/Kustomization", {"resources": ["../base"], "patches": [mend]})
    assert located(tree, ".") == [("base/job.yaml", AFTER_JOB, "spec")]
    assert only_message(tree, ".").endswith("(as built by dev, prod)")
    assert tree.report(".")["manifests"] == 3
    assert located(tree, "mended") == []


def test_a_job_among_others_of_its_file_keeps_its_own_line(tree):
    tree.write("base/job.yaml", JOB + "---\n" + JOB.replace("name: etl", "name: etl-2") + "  tpye: 1\n")
    tree.write("prod/kustomization.yaml", {"resources": ["../base"], "nameSuffix": "-eu"})
    assert located(tree, "prod") == [("base/job.yaml", 2 * AFTER_JOB, "spec")]


def test_the_namespace_of_an_overlay_is_the_one_that_must_be_watched(tree):
    tree.write("values.yaml", {"sparkJobNamespaces": ["default"]})
    tree.write("prod/kustomization.yaml", "resources: [../base]\nnamespace: other\n")
    assert located(tree, "-f", "values.yaml", "prod") == [("prod/kustomization.yaml", 2, "unwatched")]


@pytest.mark.parametrize("metadata", [[], ["originAnnotations"], ["transformerAnnotations"], ["managedByLabel"]])
def test_the_objects_are_exactly_what_kustomize_builds(tree, metadata):
    generator = [{"name": "settings", "literals": ["a=b"]}]
    overlay = {"resources": ["../base"], "namePrefix": "p-", "configMapGenerator": generator, "buildMetadata": metadata}
    tree.write("prod/kustomization.yaml", overlay)
    tree.write("dev/kustomization.yaml", {"resources": ["../base"], "commonAnnotations": {"a": "b"}})
    collector = collect(".")
    for folder in ("dev", "prod"):
        ours = [each.data for each in collector.objects if collector.folder_of(each) == folder]
        built = list(yaml.safe_load_all(subprocess.check_output([tool("kustomize"), "build", folder])))
        assert sorted(ours, key=lambda obj: obj["kind"]) == built
    assert len(collector.objects) == 3


HIDDEN = {
    "an octal number": ("  restartPolicy: {type: OnFailure, onFailureRetries: 010}", "in octal"),
    "a number for text": ("  arguments: [1.10]", 'write "1.10" in quotes'),
    "a word for a boolean": ("  suspend: no", "Kustomize reads no as text; write false"),
    "a date": ("  arguments: [2027-03-01]", "Kustomize turns 2027-03-01 into 2027-03-01T00:00:00Z"),
    "a duplicate key": ("  suspend: true\n  suspend: false", 'duplicate key "suspend"'),
}


@pytest.mark.parametrize("file", ["base/job.yaml", "prod/more.yaml"])
@pytest.mark.parametrize(("line", "words"), HIDDEN.values(), ids=HIDDEN)
def test_what_the_build_hides_is_told_where_it_was_written(tree, file, line, words):
    tree.write("prod/kustomization.yaml", {"resources": ["../base"], "patches": [{"path": "more.yaml"}]})
    tree.write("prod/more.yaml", HEAD + "  rerunToken: a\n")
    tree.write(file, (tree.root / file).read_text() + line + "\n")
    last = (tree.root / file).read_text().count("\n")
    findings = tree.report("prod")["findings"]
    assert (file, last) in [(each["file"], each["line"]) for each in findings if words in each["message"]]


def test_a_manifest_that_no_build_includes_is_reported_and_still_checked(tree):
    tree.write("prod/team/new.yaml", JOB.replace("name: etl", "name: new") + "  tpye: 1\n")
    tree.write("prod/notes.yaml", {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}})
    assert located(tree, ".") == [("prod/team/new.yaml", 1, "not-synced"), ("prod/team/new.yaml", AFTER_JOB, "spec")]
    assert "add team/new.yaml to `resources` in prod/kustomization.yaml" in tree.run("lint", ".").stdout
    assert [document.source for document in collect(".").objects] == ["base/job.yaml"]


def test_a_manifest_that_is_a_generators_data_is_not_meant_to_be_synced(tree):
    tree.write("prod/template.yaml", JOB)
    tree.write("prod/kustomization.yaml", {"configMapGenerator": [{"name": "dags", "files": ["a=template.yaml"]}]})
    assert located(tree, "prod") == []


@pytest.mark.parametrize("named", ["prod/kustomization.yaml", "prod/more.yaml"])
def test_a_named_kustomization_or_patch_stands_for_its_build(tree, named):
    tree.write("prod/kustomization.yaml", {"resources": ["../base"], "patches": [{"path": "more.yaml"}]})
    tree.write("prod/more.yaml", HEAD + "  tpye: 1\n")
    assert located(tree, "--skip-unrelated", named) == [("prod/more.yaml", AFTER_HEAD, "spec")]


def test_a_component_alone_is_skipped(here):
    here.write("part/kustomization.yaml", COMPONENT | {"patches": [{"path": "more.yaml"}]})
    here.write("part/more.yaml", HEAD + "  tpye: 1\n")
    assert "part/more.yaml" in here.report("part")["skipped"]
    assert located(here, "part") == [("part", 1, "nothing-checked")]


def test_excluding_the_kustomizations_checks_the_files_as_written(tree):
    tree.write("base/kustomization.yaml", "resources: [absent.yaml]\n")
    report = tree.report("--exclude", "kustomization.yaml", ".")
    assert (report["findings"], report["manifests"]) == ([], 1)


def test_values_that_an_overlay_patches_into_a_release_are_checked(tree):
    head = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: spark}\nspec:\n"
    tree.write("base/job.yaml", head + "  chart: {spec: {chart: sparkwright}}\n  values: {replicas: 1}\n")
    tree.write("prod/kustomization.yaml", {"resources": ["../base"], "patches": [{"path": "more.yaml"}]})
    tree.write("prod/more.yaml", head + "  values:\n    replicsa: 2\n")
    assert located(tree, ".") == [("prod/more.yaml", 6, "values")]


FAILURES = {
    "a missing file": ("resources:\n- ../base\n- absent.yaml", 3, "no such file"),
    "a misspelt key": ("resources: [../base]\npatchs: []", 1, 'unknown field "patchs"'),
    "itself": ("resources: [../base, .]", 1, "cycle detected"),
    "one job twice": ("resources: [../base, ../base/job.yaml]", 1, "already registered"),
    "a chart": ("resources: [../base]\nhelmCharts: [{name: a}]", 1, "| sparkwright lint -"),
    "a list": ("- ../base", 1, "Kustomize cannot build it"),
}


@pytest.mark.parametrize(("text", "line", "words"), FAILURES.values(), ids=FAILURES)
def test_a_build_that_fails_says_why_and_stops_no_other(tree, text, line, words):
    tree.write("broken/kustomization.yaml", text + "\n")
    result = tree.run("lint", "broken", "prod")
    assert result.stdout.startswith(f"broken/kustomization.yaml:{line}: error: ")
    assert (result.exit_code, words in result.stdout, "sparkwright-" in result.stdout) == (2, True, False)
    assert "Checked 1 manifest" in result.stderr


def test_a_file_that_breaks_the_build_is_named_with_its_line(tree):
    tree.write("base/job.yaml", JOB + "\tsuspend: true\n")
    assert ("base/job.yaml", AFTER_JOB, "unreadable") in located(tree, "prod")


@pytest.mark.parametrize("text", ["resources: [../bsae]", "resuorces: [../base]", "resources:\n\t- ../base"])
def test_a_kustomization_too_broken_to_tell_whose_it_is_fails_the_run(tree, text):
    tree.write("prod/kustomization.yaml", text + "\n")
    tree.write("prod/job.yaml", JOB)
    assert set(tree.found(".")) == {("prod/kustomization.yaml", "error", "unreadable")}


def test_other_peoples_kustomizations_do_not_fail_the_run(tree):
    tree.write("web/kustomization.yaml", {"helmCharts": [{"name": "web"}]})
    tree.write("db/kustomization.yaml", {"secretGenerator": [{"name": "db", "envs": ["not-in-git.env"]}]})
    report = tree.report(".")
    assert (report["findings"], list(report["skipped"])) == ([], ["web/kustomization.yaml"])


def test_a_remote_base_is_fetched_and_its_findings_go_to_the_kustomization(tree):
    tree.write("base/job.yaml", JOB + "  tpye: 1\n")
    for step in (["init"], ["add", "."], ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "a"]):
        run("git", *step, cwd=tree.root / "base")
    tree.write("prod/kustomization.yaml", {"resources": [f"file://{tree.root}/base"]})
    assert located(tree, "prod") == [("prod/kustomization.yaml", 1, "spec")]


def test_a_build_that_hangs_is_ended(tree, monkeypatch):
    monkeypatch.setattr(program, "TIMEOUT_SECONDS", 0.2)
    os.mkfifo("prod/pipe")
    tree.write("prod/kustomization.yaml", {"resources": ["pipe"]})
    assert "did not build it in 0.2 s" in only_message(tree, "prod")


def test_the_kustomize_on_the_path_is_preferred(tree, monkeypatch):
    tree.write("bin/kustomize", f'#!/bin/sh\n: > used\nexec {tool("kustomize")} "$@"\n')
    (tree.root / "bin/kustomize").chmod(0o755)
    monkeypatch.setenv("PATH", str(tree.root / "bin"))
    assert tree.report("prod")["manifests"] == 1
    assert (tree.root / "used").exists()


GENERATORS = {
    "configMapGenerator": [{"name": "settings", "literals": ["a=b"]}],
    "secretGenerator": [{"name": "login", "literals": ["a=b"]}],
    "images": [{"name": "tools", "newTag": "2"}],
    "namespace": "default",
}
REWRITES = {
    "a ConfigMap": ("sparkConfigMap: settings", "under `configurations`", None),
    "a Secret": ("imagePullSecrets: [login]", "under `configurations`", None),
    "an image": ("driver: {image: 'tools:1'}", "does not reach this field", None),
    "a key of a map": ("sparkConfSecretRefs: {spark.a: {name: login, key: a}}", "each key of this map", None),
    "a property's key": ("sparkConf: {spark.kubernetes.driver.secrets.login: /a}", *["cannot rewrite"] * 2),
    "a part of its value": ("sparkConf: {spark.kubernetes.driver.secretKeyRef.A: 'login:a'}", *["cannot rewrite"] * 2),
    "a name that is not generated": ("sparkConfigMap: login", None, None),
}


@pytest.mark.parametrize(("line", "without", "configured"), REWRITES.values(), ids=REWRITES)
def test_a_name_that_the_build_did_not_rewrite_is_reported(tree, line, without, configured):
    job = yaml.safe_load(JOB)
    job["spec"] |= yaml.safe_load(line)
    tree.write("base/job.yaml", job)
    tree.write("prod/fields.yaml", tree.run("gitops", "kustomize", "base").stdout)
    for words, files in ((without, []), (configured, ["fields.yaml"])):
        tree.write("prod/kustomization.yaml", GENERATORS | {"resources": ["../base"], "configurations": files})
        messages = [each["message"] for each in tree.report("prod")["findings"] if each["rule"] == "kustomize"]
        assert [words in message for message in messages] == ([True] if words else [])


@pytest.mark.parametrize(
    ("generator", "words"),
    [({}, "the same namespace"), ({"namespace": "other"}, None), ({"options": {"disableNameSuffixHash": True}}, None)],
)
def test_a_generator_must_share_the_jobs_namespace(tree, generator, words):
    job = yaml.safe_load(JOB + "  sparkConfigMap: settings\n")
    tree.write("base/job.yaml", job | {"metadata": {"name": "etl", "namespace": "team"}})
    tree.write("prod/fields.yaml", tree.run("gitops", "kustomize").stdout)
    generators = [{"name": "settings", "literals": ["a=b"]} | generator]
    overlay = {"resources": ["../base"], "configurations": ["fields.yaml"], "configMapGenerator": generators}
    tree.write("prod/kustomization.yaml", overlay)
    assert [words in each["message"] for each in tree.report("prod")["findings"]] == ([True] if words else [])


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    "paths",
    [["prod/kustomization.yaml", "base/job.yaml"], ["./base/job.yaml", "prod"], ["base", "prod/more.yaml"]],
    ids=" ".join,
)
def test_what_a_build_of_the_run_includes_is_checked_only_as_built(tree, paths, step):
    job = yaml.safe_load(JOB)
    tree.write("prod/more.yaml", HEAD + f"  image: {job['spec'].pop('image')}\n")
    tree.write("base/job.yaml", job)
    tree.write("prod/kustomization.yaml", {"resources": ["../base"], "patches": [{"path": "more.yaml"}]})
    report = tree.report(*paths[::step])
    assert (report["findings"], report["manifests"]) == ([], 1)


def test_a_file_named_with_its_kustomization_is_no_duplicate_of_itself(tree):
    assert located(tree, "--skip-unrelated", "base/job.yaml", "base/kustomization.yaml") == []


@pytest.mark.parametrize(
    ("more", "fields"),
    [
        ({}, {"spec.tpye", "spec.image"}),
        ({"namespace": "Not valid"}, {"spec.tpye", "spec.image"}),
        ({"patches": [{"patch": HEAD + "  image: spark\n"}]}, {"spec.tpye"}),
        ({"patches": [{"path": "lost.yaml"}]}, {"spec.tpye"}),
        ({"components": ["../lost"]}, {"spec.tpye"}),
    ],
)
def test_a_failed_build_still_tells_what_nothing_in_it_could_mend(tree, more, fields):
    job = yaml.safe_load(JOB)
    del job["spec"]["image"]
    tree.write("base/job.yaml", job)
    tree.write("base/other.yaml", JOB.replace("name: etl", "name: other") + "  tpye: 1\n  arguments: [no]\n")
    tree.write("base/kustomization.yaml", {"resources": ["job.yaml", "other.yaml"]})
    tree.write("prod/kustomization.yaml", {"resources": ["../base", "absent.yaml"]} | more)
    report = tree.report("prod")
    assert ({each["field"] for each in report["findings"]} - {""}, report["manifests"]) == (fields, 2)


@pytest.mark.parametrize(
    ("source", "line"),
    [("literals:\n  - user=hunter2\n  - hunter2", 5), ("envs: [login.env]", 1)],
    ids=["literal", "env"],
)
def test_a_malformed_generator_does_not_print_its_values(here, source, line):
    here.write("kustomization.yaml", f"secretGenerator:\n- name: login\n  {source}\n")
    (here.root / "login.env").write_bytes(b"password=hunter2\xff\n")
    (finding,) = here.report(".")["findings"]
    assert (finding["line"], "KEY=VALUE" in finding["message"], "hunter2" in finding["message"]) == (line, True, False)


@pytest.mark.parametrize(("name", "count"), [("app.json", 0), ("values.yaml", 1)])
def test_a_generators_file_is_values_only_if_it_says_so(here, name, count):
    here.write(name, '{"replicas": 2, "image": {}}')
    here.write("kustomization.yaml", {"configMapGenerator": [{"name": "app", "files": [name]}]})
    assert [here.report("--skip-unrelated", path)["valuesFiles"] for path in (".", name)] == [count, count]


def test_a_patch_that_is_not_listed_is_sent_to_patches(tree):
    tree.write("prod/more.yaml", HEAD + "  rerunToken: a\n")
    assert "add `path: more.yaml` to `patches` in prod/kustomization.yaml" in only_message(tree, "prod")


def test_each_team_is_told_of_its_own_renamed_objects(here):
    job = yaml.safe_load(JOB)
    claim = "spark.kubernetes.driver.volumes.persistentVolumeClaim.data.options.claimName"
    job["spec"] |= {"sparkConfigMap": "own", "driver": {"serviceAccount": "own"}, "sparkConf": {claim: "own"}}
    kinds = ("ServiceAccount", "PersistentVolumeClaim")
    others = [{"apiVersion": "v1", "kind": kind, "metadata": {"name": "own"}} for kind in kinds]
    for team in ("red", "blue"):
        here.write(f"{team}/all.yaml", yaml.safe_dump_all([job, *others]))
        own = {"resources": ["all.yaml"], "namePrefix": f"{team}-", "configMapGenerator": [{"name": "own"}]}
        here.write(f"{team}/kustomization.yaml", own)
    here.write("kustomization.yaml", {"resources": ["red", "blue"]})
    warnings = [each for each in here.report(".")["findings"] if each["rule"] == "kustomize"]
    assert [f'to "{each["file"].partition("/")[0]}-own' in each["message"] for each in warnings] == [True] * 6
