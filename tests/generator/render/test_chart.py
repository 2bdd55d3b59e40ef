import shutil
import subprocess
import sys

import pytest

from sparkwright.generate import CHART, generated_files
from sparkwright.render.go_expressions import OutsideSubset
from sparkwright.render.go_templates import translate
from sparkwright.render.helm import chart_files
from sparkwright.render.output import tree_diff
from sparkwright.values.model import Values
from tests.support.rendering import HELMS, helm_template, objects_in, render, run_tool


def test_the_committed_chart_is_current():
    assert tree_diff(CHART, chart_files(Values())) == "", "run `make generate`"


def test_the_committed_crds_schemas_and_reference_pages_are_current():
    assert [path for path, text in generated_files().items() if path.read_text() != text] == [], "run `make generate`"


def test_the_charts_values_file_is_the_defaults(chart):
    assert render("-f", chart / "values.yaml").stdout == render().stdout


@pytest.mark.parametrize("helm", HELMS)
def test_helm_answers_a_misspelt_key_with_the_right_ones(helm, chart):
    refusal = run_tool(helm, "template", chart, "--set", "probes.livenes.periodSeconds=1", check=False).stderr

    assert "'livenes' not allowed" in refusal
    assert "'liveness', 'readiness', 'startup'" in refusal


def test_drivers_may_not_share_the_operators_account(chart):
    flags = ["--namespace", "default", "--set", "serviceAccount.name=spark,spark.serviceAccount.name=spark"]

    assert "the operator's own ServiceAccount" in render(*flags, status=2).stderr
    for helm in HELMS:
        assert "the operator's own ServiceAccount" in run_tool(helm, "template", chart, *flags, check=False).stderr


@pytest.mark.parametrize("helm", HELMS)
def test_it_works_as_a_subchart(helm, chart, tmp_path):
    shutil.copytree(chart, tmp_path / "charts/sparkwright")
    (tmp_path / "Chart.yaml").write_text(
        "apiVersion: v2\nname: platform\nversion: 1.0.0\n"
        "dependencies: [{name: sparkwright, version: '*', alias: spark, condition: spark.enabled}]\n"
    )
    (tmp_path / "values.yaml").write_text("global: {region: north}\nspark: {enabled: true, replicas: 2}\n")
    alone = objects_in(render("--name", "platform", "--set", "replicas=2,resources=null").stdout)

    assert helm_template(helm, tmp_path, "--set", "spark.resources=null", name="platform") == alone
    assert helm_template(helm, tmp_path, "--set", "spark.enabled=false") == {}


@pytest.mark.parametrize(
    "source",
    [
        "{{ values.a | upper }}\n",
        "{{ values.a + 1 }}\n",
        "{{ unknown }}\n",
        "{% macro m() %}\n{% endmacro %}\n",
        "a: {% if values.a %}b{% endif %}\n",
        "{% for a in values.a if a %}\n{% endfor %}\n",
        "{% if values.a %}\n{% set b = 1 %}\n{% endif %}\n{{ b }}\n",
    ],
)
def test_what_helm_would_run_differently_is_refused(source):
    with pytest.raises(OutsideSubset, match=r"line \d"):
        translate(source, {"values": "$ctx.values"})


def test_a_plain_render_loads_no_cluster_client():
    program = "import sys; from sparkwright.cli.main import main; main(['render'], standalone_mode=False); "
    run = subprocess.run(
        [sys.executable, "-c", program + "print(*sys.modules, file=sys.stderr)"],
        capture_output=True,
        text=True,
        check=True,
    )
    slow = {"kubernetes", "aiohttp"}

    assert not slow & set(run.stderr.split())
    assert run.stdout == render().stdout
