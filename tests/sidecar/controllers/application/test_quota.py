"""What one job's refusal says about another's chances."""

import pytest

from sparkwright_sidecar.controllers.application.quota import read_shortage


def refusal(requested, used, limited, quota="team", resource="requests.memory"):
    amounts = f"requested: {resource}={requested}, used: {resource}={used}, limited: {resource}={limited}"
    return f'pods "a-driver" is forbidden: exceeded quota: {quota}, {amounts}'


LATEST = read_shortage(refusal("8Gi", "7Gi", "10Gi"))


@pytest.mark.parametrize(
    ("earlier", "is_spared"),
    [
        (read_shortage(refusal("3073Mi", "10Gi", "10Gi")), True),
        (read_shortage(refusal("3072Mi", "10Gi", "10Gi")), False),
        (read_shortage(refusal("8Gi", "10Gi", "10Gi", quota="another")), False),
        (read_shortage(refusal("8Gi", "10Gi", "10Gi", resource="limits.memory")), False),
        (read_shortage("status unknown for quota: team"), False),
    ],
)
def test_only_a_job_that_needs_more_than_is_left_of_the_same_limit_is_spared_its_try(earlier, is_spared):
    assert earlier.exceeds(LATEST.left) is is_spared


def test_each_of_several_limits_counts():
    both = "exceeded quota: team, requested: pods=1,requests.memory=1Gi, used: pods=9,requests.memory=10Gi, "
    latest = read_shortage(both + "limited: pods=9,requests.memory=10Gi")
    assert read_shortage(refusal("1", "9", "9", resource="pods")).exceeds(latest.left)
    assert LATEST.exceeds(latest.left)


@pytest.mark.parametrize("message", ["status unknown for quota: team", refusal("lots", "1", "1")])
def test_refusals_without_figures_stand_for_each_other(message):
    assert read_shortage(message).exceeds(read_shortage("exceeded quota").left)
