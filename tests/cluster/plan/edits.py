"""Random edits of each kind's manifest, as merge patches. None of them says what it should do."""

from datetime import UTC, datetime

from tests.support.jobs import GROUP
from tests.support.long_running import group, template
from tests.support.objects import merged

# Months from now, so that no tick passes during a test.
_MONTH = (datetime.now(UTC).month + 5) % 12 + 1
YEARLY = f"0 3 1 {_MONTH} *"


def _spec(*path, of):
    def edit(random, obj):
        patch = random.choice(of)
        for step in reversed(("spec", *path)):
            patch = {step: patch}
        return patch

    return edit


def _token(*path):
    return lambda random, obj: _spec(*path, of=[f"t{random.random()}", None])(random, obj)


def _annotation(key):
    return lambda random, obj: {"metadata": {"annotations": {key: random.choice([f"a{random.random()}", None])}}}


def _label(random, obj):
    return {"metadata": {"labels": {"team": random.choice(["a", "b", None])}}}


def _suspend(random, obj):
    return {"spec": {"suspend": None if obj["spec"].get("suspend") else True}}


def _group(random, obj):
    groups = {each["name"]: each for each in obj["spec"]["workerGroups"]}
    name = random.choice("abc")
    groups[name] = group(name, random.choice([0, 1, 2]), memory=random.choice(["2Gi", "2Gi", "3Gi"]))
    if len(groups) > 1 and random.random() < 0.3:
        del groups[random.choice(sorted(groups))]
    return {"spec": {"workerGroups": [groups[name] for name in sorted(groups)]}}


def _scratch(size):
    return [{"name": "spark-local-dir-1", "emptyDir": {"sizeLimit": size}}]


_IMAGES = [f"registry.example.com/spark:{tag}" for tag in "abc"]
_RETRIES = {"type": "OnFailure", "onFailureRetries": 2}
_RULES = {"rules": [{"causes": ["Evicted"], "action": "RetryFree"}]}
EDITS = {
    "SparkApplication": [
        _spec("image", of=_IMAGES),
        _spec("arguments", of=[None, [], ["1"], ["1", "2"]]),
        _spec("executor", "instances", of=[None, 1, 2]),
        _spec("executor", "cores", of=[None, 1]),
        _spec("driver", "memory", of=[None, "1g", "2g"]),
        _spec("driver", "hostNetwork", of=[None, False]),
        _spec("driver", "labels", of=[None, {"tier": "a"}, {"tier": "b"}]),
        _spec("sparkConf", "spark.sql.shuffle.partitions", of=[None, "8", "16"]),
        _spec("imagePullPolicy", of=[None, "IfNotPresent"]),
        _spec("mode", of=[None, "cluster"]),
        _spec("volumes", of=[_scratch("1Gi"), _scratch("1024Mi")]),
        _spec("restartPolicy", of=[None, _RETRIES, _RETRIES | _RULES, _RETRIES | {"memoryGrowth": {"limit": "8g"}}]),
        _spec("updateStrategy", of=[None, {"preflight": True}, {"preflight": True, "rollbackWithinSeconds": 3600}]),
        _spec("runningDeadlineSeconds", of=[None, 7200]),
        _spec("priority", of=[None, 5]),
        _token("rerunToken"),
        _annotation(f"{GROUP}/rerun"),
        _annotation("example.com/note"),
        _label,
        _suspend,
    ],
    "ScheduledSparkApplication": [
        _spec("schedule", of=[YEARLY, YEARLY.replace("0 3", "00 03"), YEARLY.replace("0 3", "30 4")]),
        _spec("timeZone", of=[None, "UTC", "Local", "Asia/Tokyo"]),
        _spec("jitterSeconds", of=[None, 600]),
        _spec("template", "image", of=_IMAGES),
        _spec("failedRunHistoryLimit", of=[None, 4]),
        _token("runNowToken"),
        _annotation(f"{GROUP}/run-now"),
        _label,
        _suspend,
    ],
    "SparkCluster": [
        _spec("image", of=[None, _IMAGES[0]]),
        _spec("master", "template", of=[None, template("spark-master", env=[{"name": "A", "value": "1"}])]),
        _spec("sparkConf", "spark.worker.cleanup.interval", of=[None, "60"]),
        _spec("networkPolicy", of=[None, {"enabled": True}]),
        _group,
        _group,
        _label,
        _suspend,
    ],
    "SparkConnect": [
        _spec("executor", "instances", of=[1, 2]),
        _spec("server", "service", of=[None, {"metadata": {"annotations": {"example.com/note": "a"}}}]),
        _annotation("example.com/note"),
        _label,
    ],
}
MISTAKES = {
    "SparkApplication": [{"driver": {"memory": "1.5g"}}, {"executor": {"instance": 2}}, {"mode": "client"}],
    "ScheduledSparkApplication": [{"schedule": "61 * * * *"}, {"timeZone": "Mars/Olympus"}, {"catchUpLimit": 0}],
    "SparkCluster": [{"workerGroups": [group("a"), group("a")]}, {"workerGroup": []}],
    "SparkConnect": [{"sparkConf": {"spark.master": "local"}}, {"executor": {"cores": 0}}],
}


def edited(random, obj):
    for edit in random.sample(EDITS[obj["kind"]], random.choice([0, 1, 1, 2, 3])):
        obj = merged(obj, edit(random, obj))
    return obj


def mistaken(random, obj):
    return merged(obj, {"spec": random.choice(MISTAKES[obj["kind"]])})
