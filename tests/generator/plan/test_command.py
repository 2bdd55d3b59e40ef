"""Inputs, exit codes and output."""

import json
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from sparkwright import api
from tests.support.commands import run
from tests.support.objects import application
from tests.support.schedules import scheduled

JOB, LARGER = application("etl", "jobs"), application("etl", "jobs", executor={"instances": 2})


@pytest.mark.parametrize(
    ("arguments", "code"),
    [([], 0), (["--fail-on", "delete, rerun"], 1), (["--fail-on", "delete", "--fail-on", "roll"], 0)],
)
def test_fail_on(here, arguments, code):
    here.sides(JOB, LARGER)
    result = here.run("plan", "old", "new", *arguments)
    assert (result.exit_code, result.stdout.partition("\n")[0]) == (
        code,
        "rerun: SparkApplication jobs/etl (new/jobs.yaml:1)",
    )


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["old"], "give OLD NEW, or --git REV PATH, or --live PATH"),
        (["--live", "old", "new"], "give OLD NEW"),
        (["old", "nowhere"], "nowhere: there is no such file or folder"),
        (["old", "new", "--fail-on", "re-run"], 'did you mean "rerun"?'),
        (["old", "new", "--context", "a"], "--context has no effect without --live"),
        (["old", "new", "-f", "nothing.yaml"], "nothing.yaml: cannot be read"),
        (["--git", "HEAD", "new"], "new is in no Git work tree"),
    ],
)
def test_bad_input(here, arguments, told):
    here.sides(JOB, LARGER)
    result = here.run("plan", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert told in result.stderr


def test_a_file_that_cannot_be_read_deletes_nothing_and_stops_no_other(here):
    here.sides(JOB, LARGER)
    here.write("old/load.yaml", application("load", "jobs"))
    here.write("new/load.yaml", "kind: SparkApplication\nspec: [\n")
    result = here.run("plan", "old", "new", "-o", "json")
    assert (result.exit_code, [change["effect"] for change in json.loads(result.stdout)["changes"]]) == (2, ["rerun"])
    assert "error: new/load.yaml:3: is not valid YAML" in result.stderr


def test_an_object_that_is_defined_twice_is_bad_input(here):
    here.sides(JOB, [JOB, LARGER])
    result = here.run("plan", "old", "new")
    assert (result.exit_code, "delete" in result.stdout) == (2, False)
    assert "SparkApplication jobs/etl is also defined at new/jobs.yaml:1" in result.stderr


def test_moving_a_file_changes_nothing(here):
    here.write("old/etl.yaml", JOB)
    here.write("new/team/other.json", json.dumps(JOB))
    assert here.effects() == []


def test_finding_nothing_is_said(here):
    here.sides([], [])
    assert "check the path" in here.text()


def test_one_side_may_be_stdin(here):
    here.write("a.yaml", JOB)
    assert here.run("plan", "a.yaml", "-", "--fail-on", "rerun", stdin=json.dumps(LARGER)).exit_code == 1


def test_a_base_that_changes_reaches_each_overlay_that_does_not_override_it(here):
    for side, job in (("old", JOB), ("new", LARGER)):
        here.write(f"{side}/base/job.yaml", job)
        here.write(f"{side}/base/kustomization.yaml", {"resources": ["job.yaml"]})
        here.write(f"{side}/dev/kustomization.yaml", {"resources": ["../base"], "namePrefix": "dev-"})
        patch = {"target": {"name": "etl"}, "patch": '[{"op": "add", "path": "/spec/executor/instances", "value": 9}]'}
        here.write(f"{side}/prod/kustomization.yaml", {"resources": ["../base"], "patches": [patch]})
    assert here.effects() == here.effects("old/dev", "new/dev") == [("dev-etl", "rerun")]


class TestGit:
    @pytest.fixture(autouse=True)
    def repository(self, here):
        here.write("values.yaml", {"sparkJobNamespaces": ["jobs"]})
        here.write("jobs/etl.yaml", JOB)
        here.write("jobs/nightly.yaml", scheduled("nightly", "jobs", "@daily"))
        here.write(".gitattributes", "jobs/* export-ignore\n")
        run("git", "init", "--quiet")
        self.commit()

    def commit(self):
        run("git", "add", "--all")
        run("git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--quiet", "--message=a")

    def test_files_and_values_are_read_from_both_and_the_repository_is_left_alone(self, here, monkeypatch):
        here.write("values.yaml", {"sparkJobNamespaces": ["jobs"], "defaultTimeZone": "Asia/Tokyo"})
        here.write("jobs/etl.yaml", LARGER)
        run("git", "add", "values.yaml")
        status = run("git", "status", "--porcelain")
        monkeypatch.chdir("jobs")
        expected = [("etl", "rerun"), ("nightly", "reschedule")]
        assert (
            here.effects("--git", "HEAD", ".", "-f", "../values.yaml")
            == here.effects("--git", "HEAD", "..")
            == expected
        )
        assert run("git", "status", "--porcelain") == status

    def test_a_path_on_one_side_only(self, here):
        run("git", "mv", "jobs", "moved")
        assert here.effects("--git", "HEAD", "moved") == [("etl", "create"), ("nightly", "create")]
        assert here.plan("--git", "HEAD", "moved")["notes"] == [
            "HEAD has no moved. If it was moved here, what is shown as new may be an edit"
        ]
        (gone,) = here.plan("--git", "HEAD", "jobs/etl.yaml")["changes"]
        assert (gone["effect"], gone["source"]) == ("delete", "HEAD:jobs/etl.yaml:1")

    def test_a_broken_past_does_not_fail_its_mending(self, here):
        here.write("jobs/etl.yaml", "kind: SparkApplication\nspec: [\n")
        here.write("values.yaml", {"sparkJobNamespaces": ["jobs"], "replica": 2})
        self.commit()
        run("git", "checkout", "HEAD~", "--", ".")
        plan = here.plan("--git", "HEAD", "jobs", "-f", "values.yaml")
        assert [(change["effect"], change["also"]) for change in plan["changes"]] == [("create", ["rerun"])]
        assert sorted(note.split(" ")[0] for note in plan["notes"]) == ["HEAD:jobs/etl.yaml:3:", "HEAD:values.yaml:3:"]

    @pytest.mark.parametrize("revision", ["nowhere", "--output=x", ""])
    def test_an_unknown_revision(self, here, revision):
        result = here.run("plan", f"--git={revision}", "jobs")
        assert (result.exit_code, "is no revision of" in result.stderr) == (2, True)


SECRET = "hunter2"


@pytest.mark.parametrize("output", ["text", "json", "markdown"])
@pytest.mark.parametrize(
    "spec",
    [
        {"sparkConf": {"spark.hadoop.fs.s3a.secret.key": SECRET}},
        {"sparkConf": {"spark.url": f"jdbc:postgresql://db/x?user=a&password={SECRET}"}},
        {"hadoopConf": {"fs.azure.account.key.store": SECRET}},
        {"driver": {"env": [{"name": "DB_PASS", "value": SECRET}]}},
        {"driver": {"envVars": {"apiKey": SECRET}}},
        {"driver": {"javaOptions": f"-Dtruststore.pwd={SECRET}"}},
        {"arguments": ["--db-password", SECRET]},
        {"arguments": [f"--token {SECRET}"]},
        {"arguments": [f'{{"clientSecret": "{SECRET}"}}']},
        {"arguments": [f"ghp_{SECRET}ABCDEFGHIJKLMNOP"]},
        {"mainApplicationFile": f"https://me:{SECRET}@example.com/a.py"},
        {"metadata": {"annotations": {"example.com/token": SECRET}}},
        {
            "sparkConf": dict.fromkeys(
                ["a.dbPasswordProd", "a.apiKeyProd", "a.passwords", "basic.auth.user.info"], SECRET
            )
        },
        {"driver": {"envVars": dict.fromkeys(["API_KEYS", "key"], SECRET)}},
        {"arguments": ["--passwordValue", SECRET, "--auth", f"bob:{SECRET}"]},
        {"arguments": [f"jdbc:oracle:thin:scott/{SECRET}@db", f"https://{SECRET}{'0' * 25}@example.com/1"]},
        {"driver": {"memory": f"password={SECRET}"}},
    ],
    ids=str,
)
def test_what_looks_secret_is_not_printed(here, spec, output):
    secret = application("etl", "jobs", **spec)
    for sides in ((JOB, secret), (secret, JOB)):
        here.sides(*sides)
        printed = here.text("-o", output)
        assert "etl" in printed
        assert SECRET not in printed


def test_what_only_sounds_secret_is_printed(here):
    conf = {"spark.ssl.keystoreType": "JKS", "spark.app.author": "passive"}
    here.sides(JOB, application("etl", "jobs", image="token-service:1", rerunToken="monday", sparkConf=conf))
    assert "(hidden)" not in here.text()


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("jobs.yaml", f"kind: SparkApplication\na: *{SECRET}\n"),
        ("jobs.yaml", f"kind: SparkApplication\na: !{SECRET}\n"),
        (
            "kustomization.yaml",
            f"resources: [jobs.yaml]\nsecretGenerator: [{{name: a, literals: [password {SECRET}]}}]\n",
        ),
    ],
)
def test_an_error_does_not_quote_a_secret(here, file, text):
    here.sides(JOB, JOB)
    here.write(f"new/{file}", text)
    result = here.run("plan", "old", "new", "-o", "markdown")
    assert (result.exit_code, f"error: new/{file}:" in result.stdout, SECRET in result.output) == (2, True, False)


def test_a_secret_in_the_values_is_not_printed_even_from_a_rendered_tree(here):
    here.write("old/values.yaml", {"sparkJobNamespaces": ["jobs"]})
    here.write(
        "new/values.yaml", {"sparkJobNamespaces": ["jobs"], "jobDefaults": {"sparkConf": {"a.password": SECRET}}}
    )
    assert '["a.password"]: (none) -> (hidden)' in here.text()
    for side in ("old", "new"):
        (here.root / side / "values.yaml").write_text(here.run("render", "-f", f"{side}/values.yaml").stdout)
    printed = here.text("-o", "json")
    assert ('"restarts": true' in printed, SECRET in printed) == (True, False)


HOSTILE = "a|b`c``` <img src=x> [d](e) @team\n```\n# h\n::error::x ##[error]y \x1b[2J"


def test_users_text_stays_text(here):
    conf = {"sparkConf": {HOSTILE: HOSTILE}}
    here.sides(JOB, [application("etl", "jobs", arguments=[HOSTILE]), application(HOSTILE, "jobs", **conf)])
    text = here.text()
    assert not any(mark in text for mark in ("\x1b", "\n::", "\n# h", "##["))
    tokens = MarkdownIt().enable("table").parse(here.text("-o", "markdown"))
    assert sum(token.type == "td_open" for token in tokens) == 2 * 3
    parts = [part for token in tokens for part in token.children or [token]]
    assert {part.type for part in parts if "img" in part.content or "@team" in part.content} == {"code_inline", "fence"}


def test_markdown_fits_in_a_comment_and_keeps_the_gravest(here):
    names = [f"job-{number}" for number in range(400)]
    here.sides(
        [JOB, *(application(name, "jobs") for name in names)],
        [application(name, "jobs", image="a:1") for name in names],
    )
    markdown = here.text("-o", "markdown")
    assert len(markdown) < 65_536
    assert markdown.startswith("### Spark plan: 1 delete, 400 rerun")
    assert "| **delete** | `SparkApplication jobs/etl` |" in markdown
    assert "rerun more" in markdown


def test_the_python_api_plans_without_loading_a_client(here):
    here.sides(JOB, LARGER)
    plan = api.plan("old", "new")
    assert ([change.effect for change in plan.changes], plan.has("rerun"), plan.has("delete")) == (
        ["rerun"],
        True,
        False,
    )
    code = "import sys; from sparkwright import api; api.plan('old', 'new'); sys.exit('kubernetes' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
