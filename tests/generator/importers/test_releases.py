import base64
import json
from textwrap import dedent

import pytest
import yaml

from sparkwright_sidecar import __version__
from tests.generator.importers.importing import imported, nested, refused
from tests.support.commands import CHECKOUT
from tests.support.gitops import sparkwright
from tests.support.objects import merged
from tests.support.rendering import helm_template, only, pod_spec

ACCOUNT = "spark.serviceAccount.name"
OLD = {"spark": {"jobNamespaces": ["etl"]}, "controller": {"replicas": 2}}
COMMON = {"controller": {"replicas": 2}}
NEW = nested({"sparkJobNamespaces": ["etl"], "replicas": 2, ACCOUNT: "data-spark-operator-spark"})


def flux(version="2.1.0", chart="spark-operator", **spec):
    template = {"chart": chart, "version": version, "sourceRef": {"kind": "HelmRepository", "name": "charts"}}
    obj = {"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": "data"}}
    return merged(obj, {"spec": {"chart": {"spec": template} if chart else None, **spec}})


def source(**helm):
    return {"repoURL": "https://charts.example.com", "chart": "spark-operator", "targetRevision": "2.1.0", "helm": helm}


def argo(**spec):
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "data"}, "spec": spec}


def argo_set(name, **spec):
    template = {"metadata": {"name": name}, "spec": spec}
    return argo() | {"kind": "ApplicationSet", "spec": {"generators": [{"clusters": {}}], "template": template}}


def parameters(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def at(data, path):
    for step in path.split("."):
        data = data[int(step) if step.isdigit() else step]
    return yaml.safe_load(data) if isinstance(data, str) else data


PLACES = {
    "Flux": (flux(values=OLD), "values"),
    "valuesObject": (argo(source=source(valuesObject=OLD)), "source.helm.valuesObject"),
    "a string": (argo(source=source(values=yaml.safe_dump(OLD))), "source.helm.values"),
    "sources": (argo(sources=[{"ref": "a"}, source(valuesObject=OLD)]), "sources.1.helm.valuesObject"),
    "an ApplicationSet": (argo_set("data", source=source(valuesObject=OLD)), "template.spec.source.helm.valuesObject"),
    "parameters": (
        argo(source=source(parameters=parameters(**{"spark.jobNamespaces": "{etl}", "controller.replicas": "2"}))),
        "source.helm.valuesObject",
    ),
    "parameters beat values": (
        argo(
            source=source(
                valuesObject={"spark": {"jobNamespaces": ["old"]}, "controller": {"replicas": 2}},
                parameters=parameters(**{"spark.jobNamespaces[0]": "etl"}),
            )
        ),
        "source.helm.valuesObject",
    ),
}
WRITERS = {
    "block": yaml.safe_dump,
    "flow": lambda obj: yaml.safe_dump(obj, default_flow_style=None, indent=4),
    "JSON": lambda obj: json.dumps(obj, indent="\t"),
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(("obj", "path"), PLACES.values(), ids=PLACES)
def test_values_are_converted_where_they_are(obj, path, write):
    text = sparkwright("import", "-", "--strict", stdin=write(obj)).stdout
    assert at(yaml.load(text, yaml.CSafeLoader)["spec"], path) == NEW
    assert "controller" not in text
    sparkwright("lint", "--strict", "-", stdin=text)
    assert sparkwright("import", "-", stdin=text).stdout == text


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_helm_takes_the_converted_values(helm, tmp_path):
    old = yaml.safe_load((CHECKOUT / "examples/moving-in/kubeflow-v2-values.yaml").read_text())
    old["controller"] |= {"env": [{"name": "TZ", "value": "Asia/Tokyo"}], "nodeSelector": {"spot": "no"}}
    text = imported(argo(source=source(values=yaml.safe_dump(old, default_flow_style=None)))).spec["source"]["helm"]
    (tmp_path / "values.yaml").write_text(text["values"])
    objects = helm_template(helm, CHECKOUT / "charts/sparkwright", "-f", tmp_path / "values.yaml")
    assert pod_spec(objects)["nodeSelector"] == {"spot": "no"}
    assert "Asia/Tokyo" in json.dumps(only(objects, "Deployment"))


def test_comments_and_layout_survive():
    around = dedent("""\
        # Platform team.
        apiVersion: v1
        kind: Namespace
        metadata:   {{name: 'spark'}}   # odd spacing
        ---
        --- # the operator
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata:
            name: &name data
        spec:
            chart:
                spec:
                    chart: {chart}   # upstream
                    version: '{version}'
            values: # for production
        {values}
            # Not too often.
            interval: 1h
        ---
        {other}""")
    old = """\
        # Reviewed in May.

        # The old image.
        image: {tag: a}
        controller:
            # Two zones.
            replicas: 2  # and no more
            env:
                - {name: TZ, value: Asia/Tokyo}  # head office
                # For the proxy.
                - name: A
                  value: 'a # b'
        # Scraped by the platform.
        prometheus:
            metrics:
                port: 9090
        spark:
            jobNamespaces: [etl, "no"]
        # More to come."""
    new = """\
        # Reviewed in May.

        # Two zones.
        replicas: 2 # and no more
        env:
            # For the proxy.
            - name: A
              value: 'a # b'
        defaultTimeZone: Asia/Tokyo # head office
        # Scraped by the platform.
        metrics:
            port: 9090
        sparkJobNamespaces: [etl, "no"]
        spark:
            serviceAccount:
                name: data-spark-operator-spark
        # More to come."""
    other = "# Another chart.\n" + yaml.safe_dump(flux(chart="ingress-nginx", values=COMMON), indent=3)
    before = around.format(chart="spark-operator", version="2.1.0", values=old, other=other)
    assert imported(before).text == around.format(chart="sparkwright", version=__version__, values=new, other=other)


def test_a_string_keeps_its_comments_and_is_reported_by_the_files_lines():
    text = yaml.safe_dump(argo(source=source(values="HERE"))).replace(
        "HERE", "|\n        controller:\n          replicas: 2 # two zones\n          pprof: {enable: true}"
    )
    result = sparkwright("import", "-", stdin=text)
    assert "      values: |\n        replicas: 2 # two zones\n" in result.stdout
    line = text.splitlines().index("          pprof: {enable: true}") + 1
    assert f"<stdin>:{line}: controller.pprof.enable: not carried" in result.stderr


def test_a_release_of_another_chart_is_printed_as_it_is():
    text = "# Ours.\n" + yaml.safe_dump(argo(source=source(valuesObject=COMMON) | {"chart": "nginx"}), indent=6)
    assert sparkwright("import", "-", "--strict", stdin=text).stdout == text


def test_line_ends_become_lf():
    text = yaml.safe_dump(flux(values=OLD))
    assert imported(text.replace("\n", "\r\n")).text == imported(text).text


RENAMED = {
    "a fork": (flux("7.0.0", "batch", values=OLD), "values"),
    "a patch": (flux(chart=None, values=OLD), "values"),
    "a vendored chart": (
        argo(source={"path": "vendor/batch/", "helm": {"valuesObject": OLD}}),
        "source.helm.valuesObject",
    ),
    "Argo CD's patch": (argo(source={"helm": {"values": yaml.safe_dump(OLD)}}), "source.helm.values"),
    "parameters": (
        argo(source=source(parameters=parameters(**{"spark.jobNamespaces[0]": "etl"})) | {"chart": "batch"}),
        "source.helm.valuesObject",
    ),
    "chart 1.x": (flux(chart="batch", values={"sparkJobNamespace": "etl"}), "values"),
    "Apache's": (flux(chart="batch", values=nested({"workloadResources.namespaces.data": ["etl"]})), "values"),
}


@pytest.mark.parametrize(("obj", "path"), RENAMED.values(), ids=RENAMED)
def test_the_keys_tell_a_chart_of_another_name(obj, path):
    result = imported(obj)
    assert "sparkJobNamespaces" in at(result.spec, path)
    assert "batch" not in result.text
    assert sparkwright("import", "-", "--strict", stdin=result.text).stdout == result.text


def test_a_common_key_tells_only_in_a_chart_that_is_about_spark():
    assert imported(flux(chart="our-spark", values=COMMON)).spec["values"]["replicas"] == 2
    assert imported(flux(chart="spark-ingress", values=COMMON)).spec["values"] == COMMON


def test_from_converts_the_one_release_that_nothing_tells():
    unknown = flux(chart="batch", values=COMMON)
    spec = imported(unknown, "--from", "kubeflow-v2").spec
    assert (spec["chart"]["spec"]["chart"], spec["values"]["replicas"]) == ("sparkwright", 2)
    assert "add --from" in refused(unknown, "--release", "a")
    assert "has 2 releases" in refused(yaml.safe_dump_all([unknown, flux(chart="nginx")]), "--from", "kubeflow-v2")
    assert "no release of an old chart" in refused(flux(chart="sparkwright", values=NEW), "--from", "kubeflow-v2")


def stored(kind, text):
    data = {"a.yaml": base64.b64encode(text.encode()).decode() if kind == "Secret" else text}
    return {"apiVersion": "v1", "kind": kind, "metadata": {"name": "settings"}, "data": data}


@pytest.mark.parametrize("text", [yaml.safe_dump(NEW), yaml.safe_dump(COMMON), "a: b: c"])
def test_a_config_map_of_anything_else_passes_strict(text):
    assert imported(stored("ConfigMap", text), "--strict").data == stored("ConfigMap", text)


ACCOUNTS = {
    "Flux's release name": (flux(releaseName="spark-operator"), "spark-operator-spark"),
    "Flux's target namespace": (flux(targetNamespace="ops"), "ops-data-spark-operator-spark"),
    "chart 1.x, by its version": (flux("~1.4"), "data-spark"),
    "Apache's chart": (flux(chart="spark-kubernetes-operator"), "spark"),
}


@pytest.mark.parametrize(("obj", "account"), ACCOUNTS.values(), ids=ACCOUNTS)
def test_the_release_tells_the_job_accounts_name(obj, account):
    assert at(imported(obj).spec, f"values.{ACCOUNT}") == account


def test_a_chart_reference_is_followed_within_the_file():
    repository = {
        "apiVersion": "source.toolkit.fluxcd.io/v1",
        "kind": "OCIRepository",
        "metadata": {"name": "upstream"},
        "spec": {"url": "oci://registry.example.com/charts/spark-operator", "ref": {"tag": "2.1.0"}},
    }
    release = flux(chart=None, chartRef={"kind": "OCIRepository", "name": "upstream"}, values=OLD)
    result = imported(yaml.safe_dump_all([repository, release]))
    spec = {"chartRef": {"kind": "OCIRepository", "name": "sparkwright"}, "values": NEW}
    assert result.documents == [repository, release | {"spec": spec}]
    assert "add the OCIRepository sparkwright" in result.to_check["spec.chartRef.name"]


def test_a_chart_in_git_gets_a_folder_beside_it():
    result = imported(
        argo(source={"path": "charts/spark-operator", "targetRevision": "1", "helm": {"valuesObject": OLD}})
    )
    assert result.spec["source"] == {"path": "charts/sparkwright", "targetRevision": "1", "helm": {"valuesObject": NEW}}
    assert "render --format helm -o charts/sparkwright" in result.to_check["spec.source.path"]


ELSEWHERE = {
    "valuesFrom": (flux(values={"controller": {"replicas": 2}}, valuesFrom=[{"name": "a"}]), "values"),
    "valueFiles": (
        argo(source=source(valuesObject={"controller": {"replicas": 2}}, valueFiles=["a.yaml"])),
        "source.helm.valuesObject",
    ),
}


@pytest.mark.parametrize(("obj", "path"), ELSEWHERE.values(), ids=ELSEWHERE)
def test_values_kept_elsewhere_are_told_and_not_overridden(obj, path):
    result = imported(obj)
    assert at(result.spec, path) == {"replicas": 2}
    (reason,) = result.not_carried.values()
    assert "`sparkwright import FILE --from kubeflow-v2 --release data`" in reason


def test_a_release_whose_values_are_all_elsewhere_gets_none():
    assert imported(flux(valuesFrom=[{"name": "a"}])).spec.get("values") is None
    assert imported(flux(valuesFrom=[{"name": "a"}], values={"webhook": {"port": 1}})).spec["values"] == {}


def test_a_patch_gets_no_defaults():
    patch = merged(flux(chart=None, values={"controller": {"replicas": 2}}), {"metadata": {"name": "spark-operator"}})
    assert imported(patch).spec["values"] == {"replicas": 2}


def test_a_string_beside_an_object_had_no_effect():
    result = imported(argo(source=source(valuesObject=OLD, values="controller: {workers: 5}")))
    assert result.spec["source"]["helm"] == {"valuesObject": NEW}
    assert list(result.not_carried) == ["spec.source.helm.values"]


def test_templates_are_carried_as_text():
    values = {"spark": {"jobNamespaces": ["{{ .team }}"]}, "controller": {"logLevel": "{{ .Level }}"}}
    result = imported(argo_set("{{.name}}-spark-operator", source=source(valuesObject=values)))
    assert at(result.spec, "template.spec.source.helm.valuesObject") == nested(
        {
            "sparkJobNamespaces": ["{{ .team }}"],
            "logging.level": "{{ .Level }}",
            ACCOUNT: "{{.name}}-spark-operator-spark",
        }
    )


def test_an_alias_keeps_the_value_of_an_anchor_that_goes():
    text = yaml.safe_dump(flux(values=OLD)).replace("chart: spark-operator", "chart: &app spark-operator")
    assert imported(f"{text}  releaseName: *app\n").spec["releaseName"] == "spark-operator"


def test_the_items_of_a_list_are_converted():
    listed = {"apiVersion": "v1", "kind": "List", "items": [flux(chart="nginx"), flux(values=OLD)]}
    assert [item["spec"].get("values") for item in imported(listed).data["items"]] == [None, NEW]


def test_apaches_job_in_the_same_file_is_converted_too():
    job = (CHECKOUT / "examples/moving-in/apache-application.yaml").read_text()
    documents = imported(f"{yaml.safe_dump(flux(values=OLD))}---\n{job}").documents
    assert documents[1:] == imported(job).documents


UNSEEN = {
    "a ConfigMap of values": stored("ConfigMap", yaml.safe_dump(OLD)),
    "a Secret of values": stored("Secret", yaml.safe_dump(OLD)),
    "Kustomize's values": {"kind": "Kustomization", "apiVersion": "a/v1", "helmCharts": [{"valuesInline": OLD}]},
    "a parent chart": flux(chart="platform", values={"spark-operator": OLD}),
    "a parent chart of the same name": argo(source=source(values="spark-operator:\n  a: 1\n")),
    "Kustomize's chart": {"kind": "Kustomization", "apiVersion": "a/v1", "helmCharts": [{"name": "spark-operator"}]},
    "a Job that submits": {"apiVersion": "batch/v1", "kind": "Job", "spec": {"command": ["spark-submit", "a.py"]}},
}


@pytest.mark.parametrize("obj", UNSEEN.values(), ids=UNSEEN)
def test_what_is_not_converted_fails_strict(obj):
    result = sparkwright("import", "-", "--strict", stdin=yaml.safe_dump(obj), status=1)
    assert yaml.safe_load(result.stdout) == obj


@pytest.mark.parametrize(
    ("obj", "words"),
    [
        (flux("*"), "add --from"),
        (flux(values=["a"]), "spec.values: must be a mapping"),
        (flux(values={"controller": {"replicas": "${REPLICAS}"}}), "controller.replicas: is a template"),
        (argo(source=source(values="a: b: c")), "is not valid YAML"),
        (argo(source=source(parameters=[{"value": "a"}])), "parameters[0]: needs a name"),
        (f"x: &helm {{values: ''}}\n{yaml.safe_dump(argo(source=source()))}".replace("{}", "*helm"), "write that part"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_release_that_cannot_be_converted_is_refused(obj, words):
    assert words in refused(obj)


def test_a_refused_release_stays_as_it_was_beside_the_others():
    bad = yaml.safe_dump(flux(values={"controller": {"replicas": "two"}}))
    text = sparkwright("import", "-", stdin=f"{bad}---\n{yaml.safe_dump(flux(values=OLD))}", status=2).stdout
    assert text.startswith(bad)
    assert list(yaml.safe_load_all(text))[1]["spec"]["values"] == NEW
