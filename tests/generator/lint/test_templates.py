"""A template is not checked where it is templated, and checked everywhere else."""

import jinja2
import pytest

from tests.support.manifests import CONNECT, JOB, SCHEDULE

VARIABLES = {"day": "2030", "size": "2g", "count": 3, "on": True, "conf": {"spark.a": "b"}, "file": "a.py"}
MAIN = next(line for line in JOB.splitlines() if "mainApplicationFile" in line)
TEMPLATES = {
    "part of a name": JOB.replace("name: etl", "name: etl-{{ day }}"),
    "whole name": JOB.replace("name: etl", "name: {{ 'x' ~ day }}"),
    "namespace": JOB.replace("default", "team-{{ day }}") + "  sparkConf: {spark.kubernetes.namespace: team-2030}\n",
    "label": JOB + '    labels: {day: "{{ day }}"}\n',
    "quoted size": JOB.replace("1g", '"{{ size }}"'),
    "size under a limit": JOB.replace("1g", "{{ '500m' }}\n    memoryLimit: 1g"),
    "number": JOB.replace("instances: 2", "instances: {{ count }}"),
    "quotes within quotes": JOB + '  arguments: ["{{ conf["spark.a"] }}"]\n',
    "main file": JOB.replace(MAIN, "  mainApplicationFile: local:///{{ file }}"),
    "item of a list": JOB + "  deps:\n    jars:\n      - {{ 'local:///a.jar' }}\n",
    "mapping": JOB + "  sparkConf: {{ conf | tojson }}\n",
    "key": JOB + "  sparkConf:\n    {{ 'spark.a' }}: b\n",
    "volume": JOB + "    volumeMounts: [{name: a, mountPath: /a}]\n  volumes: [{name: '{{ \"a\" }}', emptyDir: {}}]\n",
    "alternatives": JOB + "{% if on %}\n    cores: 1\n{%- else %}\n    cores: 2\n{% endif %}\n",
    "two conditions": JOB + "{% if on %}\n    cores: 1\n{% endif %}{% if not on %}\n    cores: 2\n{% endif %}\n",
    "alternatives in a value": JOB.replace("1g", "'{% if on %}1g{% else %}2g{% endif %}'"),
    "loop": JOB + "  arguments:\n{% for key in conf %}\n    - {{ key }}\n{% endfor %}\n",
    "generated line": JOB.replace(MAIN, "  {{ 'mainApplicationFile: local:///a.py' }}"),
    "macro and comment": "{# a\nb #}{% macro m() %}\n- x: [\n{% endmacro %}{% set a = 1 %}\n" + JOB,
    "tag over two lines": JOB.replace("name: etl", "name: a{{ day\n | trim }}b"),
    "beside our own": JOB + "    cores: {{ count }}\n    labels: {a: '{% raw %}{{APP_ID}}{% endraw %}'}\n",
    "schedule": SCHEDULE.replace("30 2", "{{ count }} 2"),
    "Connect server": CONNECT.replace("instances: 2", "instances: {{ count }}"),
}


@pytest.mark.parametrize("text", TEMPLATES.values(), ids=TEMPLATES)
def test_a_template_that_renders_clean_is_only_not_checked(here, text):
    assert here.found("-", stdin=jinja2.Template(text).render(VARIABLES)) == []
    here.write("dags/job.yaml", text)
    assert here.found(".") == here.found("dags/job.yaml") == [("dags/job.yaml", "warning", "not-checked")]
    flags = [[], ["--strict"], ["--strict", "--ignore", "not-checked"]]
    assert [here.run("lint", *each, ".").exit_code for each in flags] == [0, 1, 0]
    assert here.run("preview", "dags/job.yaml").exit_code == 2


@pytest.mark.parametrize("text", TEMPLATES.values(), ids=TEMPLATES)
def test_the_rest_is_checked_on_its_own_line(here, text):
    text += "  imagePullPolicie: Always\n"
    here.write("job.yaml", text)
    errors = [(each["line"], each["field"]) for each in here.report(".")["findings"] if each["severity"] == "error"]
    assert errors == [(text.count("\n"), "spec.imagePullPolicie")]


def test_rules_and_keys_are_checked_beside_a_templated_number(here):
    text = JOB.replace("1g", "1.5g") + "    cores: {{ n }}\n    core: {{ n }}\n  sparkConf: {spark.master: '{{ m }}'}\n"
    fields = [each["field"] for each in here.report("-", stdin=text)["findings"] if each["severity"] == "error"]
    assert fields == ["spec.driver.memory", "spec.executor.core", 'spec.sparkConf["spark.master"]']


def test_text_that_may_hold_braces_is_no_template(here):
    text = JOB + "    labels: {a: '{{APP_ID}}'}\n    annotations: {image: '{{ with secret }}'}\n"
    assert here.found("-", stdin=text) == []
    assert here.found("-", stdin=text.replace("  image: reg", "  #")) == [("<stdin>", "error", "spec")]


@pytest.mark.parametrize("variable", ["{{APP_ID}}", "{{$appName}}"])
def test_our_own_variables_are_wrong_where_nothing_fills_them_in(here, variable):
    assert here.found("-", stdin=JOB.replace("name: etl", f"name: a-{variable}")) == [("<stdin>", "error", "metadata")]
    assert here.run("lint", "-", stdin=JOB + f"    labels:\n      a: {variable}\n").exit_code == 2


def test_what_kustomize_would_sync_unrendered_is_an_error(here):
    here.write("kustomization.yaml", {"resources": ["job.yaml"]})
    here.write("job.yaml", TEMPLATES["part of a name"])
    assert here.found("--ignore", "not-checked", ".") == [("job.yaml", "error", "metadata")]


def test_our_own_variables_are_checked_within_a_template(here):
    port = "{servicePort: 80, servicePortName: web, ingressURLFormat: '{{$appName}}.example.com'}"
    text = TEMPLATES["number"] + f"  driverIngressOptions: [{port}]\n"
    assert here.found("--ignore", "not-checked", "-", stdin=text) == []
    wrong = text.replace("$appName", "$name")
    assert here.found("--ignore", "not-checked", "-", stdin=wrong) == [("<stdin>", "error", "spec")]


def test_two_templates_of_one_name_are_no_duplicates(here):
    for name in ("a.yaml", "b.yaml"):
        here.write(name, TEMPLATES["whole name"])
    assert here.found("--ignore", "not-checked", ".") == []
