import asyncio

import orjson
import pytest

from sparkwright_sidecar.api.limits import STATUS
from sparkwright_sidecar.kube.decoding import decode
from tests.support.objects import application


@pytest.mark.parametrize(
    ("count", "kept"), [(STATUS.mappings // 2, STATUS.mappings // 2), (STATUS.mappings // 2 + 1, 100)]
)
def test_a_status_field_with_too_many_mappings_is_cut_and_the_others_are_kept(count, kept):
    executors = {f"exec-{number}": "RUNNING" for number in range(STATUS.mappings + 1)}
    status = {"attempts": [{"usage": {}}] * count, "executorState": executors}

    read = asyncio.run(decode(orjson.dumps(application("job", "default") | {"status": status})))["status"]

    assert read == {"attempts": [{"usage": {}}] * kept, "executorState": executors}
