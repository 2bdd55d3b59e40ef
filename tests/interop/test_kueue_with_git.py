"""Jobs in the real Kueue's queues, while the real Argo CD or Flux keeps syncing them."""

import json

import pytest

from tests.interop.argocd import argo_cd
from tests.interop.flux import CANCEL_HEALTH_CHECKS, running_flux
from tests.interop.git_remote import git_remote
from tests.interop.kueue import finish, rival_of
from tests.support.gitops import printed
from tests.support.jobs import RETRY_ONCE, Jobs, uid_of
from tests.support.kueue import FLAVOR_TOLERATION, OWN_TOLERATION, QUEUE_LABEL, queued_job
from tests.support.objects import condition_of
from tests.support.schedules import scheduled
from tests.support.waiting import eventually


@pytest.fixture(scope="module")
def argo(cluster):
    with argo_cd(cluster) as started:
        started.configure("--suspended-is-healthy")
        yield started


@pytest.fixture(scope="module")
def flux(cluster):
    controllers = ("source-controller", "kustomize-controller")
    with running_flux(cluster, controllers=controllers, feature_gates=[CANCEL_HEALTH_CHECKS]) as started:
        yield started


class Git:
    """One manifest in a repository, and a tool that syncs it."""

    def __init__(self, tool, repository, job, **options):
        self.tool, self.repository, self.job, self.options = tool, repository, job, options
        self.started = None

    def push(self, manifest):
        (self.repository.path / "jobs").mkdir(exist_ok=True)
        (self.repository.path / "jobs/job.yaml").write_text(json.dumps(manifest))
        self.repository.commit()
        self.started = self.started or self.start()
        self.fetch()


class ArgoGit(Git):
    def start(self):
        return self.tool.add(self.job.name, self.repository, "jobs", self.job.namespace, **self.options)

    def fetch(self):
        self.tool.refresh(self.job.name)

    def sync(self):
        self.tool.sync(self.job.name)

    def wait_until_in_progress(self):
        self.tool.wait(self.job.name, sync=None, health="Progressing")

    def wait_until_done(self):
        self.tool.wait(self.job.name)


class FluxGit(Git):
    def start(self):
        options = ("--source", self.job.name, "--jobs-path", "jobs", "--wait-for", "completed")
        spec = printed("gitops", "flux", *options)[-1]["spec"]
        del spec["dependsOn"]
        self.tool.add_repository(self.repository, self.job.name)
        return self.tool.add_kustomization(self.job.name, **spec | {"interval": "5s"})

    def fetch(self):
        self.tool.push(self.repository)

    def sync(self):
        self.tool.reconcile(self.started, wait=False)

    def wait_until_in_progress(self):
        self.sync()
        checking = "Running health checks"
        self.tool.wait_for(self.started, lambda live: checking in condition_of(live, "Healthy").get("message", ""))

    def wait_until_done(self):
        self.tool.wait_until_ready(self.started)


@pytest.fixture(params=["argo-server-side", "argo-client-side", "flux"])
def git(request, job):
    with git_remote() as repository:
        if request.param == "flux":
            yield FluxGit(request.getfixturevalue("flux"), repository, job)
        else:
            yield ArgoGit(request.getfixturevalue("argo"), repository, job, server_side="server" in request.param)


def undo_the_admission(git):
    git.sync()
    git.job.until(lambda app: app["spec"]["driver"]["tolerations"] == [OWN_TOLERATION])
    return git.job.observed()


def test_a_synced_job_is_queued_preempted_retried_and_rerun_within_its_quota(kueue, git):
    job = git.job

    def push(**spec):
        git.push(queued_job(job.name, job.namespace, job.name, priority="low", restartPolicy=RETRY_ONCE, **spec))

    def wait_in_the_queue(releases):
        eventually(lambda: job.client.find("SparkApplication", job.name, job.namespace))
        kueue.workload(job, "QuotaReserved", "False")
        git.sync()
        job.waiting("Queued")
        git.wait_until_in_progress()
        assert len(job.releases()) == releases

    ahead = rival_of(job, "ahead", priority="low")
    holder = ahead.run_next()
    push()
    wait_in_the_queue(releases=0)
    finish(ahead, holder)
    first = job.run_next()
    assert undo_the_admission(git)["status"]["driverInfo"]["podUID"] == uid_of(first)

    urgent = rival_of(job, "urgent", priority="high")
    job.let_go(first)
    wait_in_the_queue(releases=1)
    finish(urgent, urgent.run_next())
    resumed = job.run_next(after=first)
    undo_the_admission(git)

    job.kubelet.fail(resumed)
    retried = job.run_next(after=resumed)
    assert FLAVOR_TOLERATION in retried["spec"]["tolerations"]
    finish(job, retried)
    assert undo_the_admission(git)["status"]["run"]["number"] == 1
    git.wait_until_done()

    later = rival_of(job, "later", priority="low")
    holder = later.run_next()
    push(rerunToken="again")
    wait_in_the_queue(releases=3)
    finish(later, holder)
    finish(job, job.run_next(after=retried))
    assert undo_the_admission(git)["status"]["run"]["number"] == 2
    git.wait_until_done()
    assert len(job.releases()) == 4


def test_a_synced_schedules_run_waits_its_turn_and_runs_once(kueue, git):
    job = git.job
    ahead = rival_of(job, "ahead")
    holder = ahead.run_next()
    spec = {"concurrencyPolicy": "Forbid", "template": queued_job("", "", "")["spec"]}
    schedule = scheduled(job.name, job.namespace, "@every 3s", metadata={"labels": {QUEUE_LABEL: job.name}}, **spec)
    git.push(schedule)
    name = job.cluster.wait_for(schedule, lambda live: live["status"]["lastRunName"])["status"]["lastRunName"]
    run = Jobs(job.cluster, job.namespace, name)
    kueue.workload(run, "QuotaReserved", "False")
    git.sync()
    # A queued run counts as one that has not ended.
    waiting = job.cluster.wait_for(schedule, lambda live: condition_of(live, "Waiting").get("status") == "True")
    assert (waiting["status"]["lastRunName"], run.releases()) == (name, [])

    finish(ahead, holder)
    driver = run.run_next()
    git.sync()
    finish(run, driver)
    assert len(run.releases()) == 1
