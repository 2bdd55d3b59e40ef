"""A field that a later Kubernetes adds may resemble a known one. It must not fail a job."""

from typing import Annotated

import pytest
from pydantic import create_model

from sparkwright import api
from sparkwright_sidecar.api.base import Json, Model
from sparkwright_sidecar.api.core import Core, core_types, unknown_fields
from sparkwright_sidecar.api.problems import format_path, parse
from sparkwright_sidecar.api.settings import Settings
from sparkwright_sidecar.spark.application.submission import read_application
from sparkwright_sidecar.spark.cluster.reading import read_cluster
from sparkwright_sidecar.spark.connect.reading import read_connect
from sparkwright_sidecar.spark.schedule.validation import read_schedule
from tests.support.long_running import spark_cluster, spark_connect
from tests.support.objects import application
from tests.support.schedules import scheduled

SAMPLES = {"str": "a", "int": 1, "bool": True, "port": 1, "quantity": "1", "mapping": {}}
ROLE = {"template": {"spec": {"quantumZone": "a", "hostUser": True}}}
KINDS = {
    "spec.driver": (application("a", "jobs", driver=ROLE), lambda obj: read_application(obj, Settings())),
    "spec.template.driver": (
        scheduled("a", "jobs", "@daily", template={"driver": ROLE}),
        lambda obj: read_schedule(obj, Settings()),
    ),
    "spec.master": (spark_cluster(master=ROLE), read_cluster),
    "spec.server": (spark_connect(server=ROLE), read_connect),
}


def sample(type_):
    if known := core_types().get(type_):
        return {field: sample(known["fields"][field]) for field in known["required"]}
    return [] if type_[0] == "[" else SAMPLES.get(type_, {})


def test_no_real_field_would_fail_a_job_if_it_were_new(monkeypatch):
    resembling = []
    for name, known in list(core_types().items()):
        holder = create_model("Holder", __base__=Model, part=(Annotated[Json, Core(name)], ...))
        for field, type_ in known["fields"].items():
            written = {"part": sample(name) | {field: sample(type_)}}
            older = {
                "fields": {key: value for key, value in known["fields"].items() if key != field},
                "required": [key for key in known["required"] if key != field],
            }
            with monkeypatch.context() as patch:
                patch.setitem(core_types(), name, older)
                read = parse(holder, written)
                (problem,) = unknown_fields(read, ())
            assert (read.to_json(), problem.path, problem.severity) == (written, ("part", field), "warning")
            if problem.for_lint().severity == "error":
                resembling.append(f"{name}.{field}")
    assert {"Affinity.podAffinity", "ServiceSpec.clusterIPs", "Volume.csi"} <= {*resembling}


@pytest.mark.parametrize("role", KINDS)
def test_a_resemblance_is_a_warning_in_the_operator_and_an_error_in_lint(role):
    (obj, read), path = KINDS[role], f"{role}.template.spec.hostUser"
    (warning,) = (each for each in read(obj).warnings if format_path(each.path) == path)
    assert 'did you mean "hostUsers"? It is passed on' in warning.message
    errors = [str(each) for each in api.validate(obj) if each.severity == "error"]
    assert errors == [f'{path}: unknown field; did you mean "hostUsers"?']
