import re
import shlex

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkwright.importers import shell
from sparkwright.importers.job import SPARK_VERSION
from tests.generator.importers.importing import imported, refused
from tests.support.commands import run
from tests.support.gitops import sparkwright

PREAMBLE = "ONE=1\nMANY='a  b'\nexport BOTH=$ONE$MANY\nNONE=\n"
SPELLINGS = [
    "a\\ b 'c d' \"e f\" '' \"\"",
    "a#b # a comment, isn't it",
    "a \\\n  b\\\nc",
    "'$ONE' \"$ONE\" \\$ONE ${ONE}x",
    '$MANY "$MANY" x${MANY}y "$BOTH" $NONE "$NONE"',
    "\"a\\\"b\\\\c\\d\" 'it'\\''s' \"costs 5$\"",
    "'two\nlines' \"a;b|c&d\" 2>&1",
    '\u00e9 "\u4e16\u754c"',
]


def submit(options="", main="local:///a.py"):
    return f"spark-submit {options} {main}"


@pytest.mark.parametrize("words", SPELLINGS)
def test_arguments_are_the_ones_that_bash_would_pass(words):
    passed = run("bash", "-c", f"{PREAMBLE}printf '%s\\0' {words}").split("\0")[:-1]
    assert imported(f"{PREAMBLE}{submit()} {words}").spec["arguments"] == passed


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(), min_size=1, max_size=5))
def test_any_quoted_words_come_back(words):
    read = [word for command in shell.commands(shlex.join(words), "script") for word in command]
    assert [(word.text, word.unknown) for word in read] == [(word, []) for word in words]


def test_flags_become_fields_and_beat_the_same_property():
    options = (
        "--driver-memory=2g -c spark.driver.memory=9g --executor-cores 4 --num-executors 5 --class a.DailyReport "
        "--packages a:b:1,c:d:2 --proxy-user etl --conf spark.sql.a=b=c --driver-java-options '-Da=1 -Db=2'"
    )
    result = imported(submit(options, "s3a://b/a.jar --conf x"), "--image", "example.com/spark:3.5.6", "-n", "etl")
    assert result.data["metadata"] == {"name": "daily-report", "namespace": "etl"}
    assert result.spec == {
        "type": "Scala",
        "sparkVersion": "3.5.6",
        "image": "example.com/spark:3.5.6",
        "mainApplicationFile": "s3a://b/a.jar",
        "mainClass": "a.DailyReport",
        "arguments": ["--conf", "x"],
        "proxyUser": "etl",
        "sparkConf": {"spark.sql.a": "b=c"},
        "driver": {"memory": "2g", "javaOptions": "-Da=1 -Db=2", "serviceAccount": "spark-operator-spark"},
        "executor": {"cores": 4, "instances": 5},
        "deps": {"packages": ["a:b:1", "c:d:2"]},
    }


def test_a_yarn_command_lists_what_it_loses_and_each_assumption():
    options = (
        "--master yarn --deploy-mode client --queue q --conf spark.yarn.tags=a --properties-file f --name 'My Job'"
    )
    result = sparkwright("import", "-", stdin=f"HADOOP_USER_NAME=etl {submit(options, 'jobs/a.py')}")
    lost = [line.split(": ")[1] for line in result.stderr.splitlines() if ": not carried: " in line]
    assert lost == [
        "--conf spark.yarn.tags",
        "--deploy-mode",
        "--master",
        "--properties-file",
        "--queue",
        "HADOOP_USER_NAME",
    ]
    for words in ("is now my-job", "--image", "--spark-version", "no ServiceAccount", "put it in the image"):
        assert words in result.stderr
    assert "mainApplicationFile: local:///opt/spark/work-dir/jobs/a.py" in result.stdout
    sparkwright("lint", "--strict", "-", stdin=result.stdout)


def test_credentials_reach_neither_output():
    keys = ("spark.hadoop.fs.s3a.secret.key", "spark.executorEnv.DB_PASSWORD")
    options = " ".join(
        f"--conf {key}=hunter2" for key in (*keys, "spark.kubernetes.authenticate.submission.oauthToken")
    )
    result = sparkwright("import", "-", stdin=submit(options))
    assert "hunter2" not in result.output
    assert tuple(yaml.safe_load(result.stdout)["spec"]["sparkConfSecretRefs"]) == keys
    sparkwright("lint", "--strict", "-", stdin=result.stdout)


@pytest.mark.parametrize(
    ("options", "instances"),
    [("", 2), ("--conf spark.dynamicAllocation.enabled=true", None), ("--num-executors 0", None)],
)
def test_the_number_of_executors_stays_sparks(options, instances):
    assert imported(submit(options)).spec.get("executor", {}).get("instances") == instances


def test_a_script_gives_one_job_for_each_command():
    script = f"""#!/bin/bash
echo "note: running spark-submit" spark-submit
cat <<EOF
don't spark-submit this
EOF
if true; then sudo -u etl /opt/spark/bin/{submit()} first | tee log; fi
{submit()} \\ \t
  second && echo done
"""
    jobs = imported(script).documents
    assert [(job["metadata"]["name"], job["spec"]["arguments"]) for job in jobs] == [
        ("a", ["first"]),
        ("a-2", ["second"]),
    ]


@pytest.mark.parametrize("form", ["OUT=$({})", "OUT=`{}`", 'ssh edge "{}"', "CMD='{}'; bash -c \"$CMD\""])
def test_a_command_for_another_shell_is_reported_and_the_rest_is_imported(form):
    script = f"{form.format(submit('--name inner'))}\nV=$(spark-submit --version)\n{submit('--name outer')}"
    result = sparkwright("import", "-", stdin=script, status=2)
    assert yaml.safe_load(result.stdout)["metadata"]["name"] == "outer"
    assert result.stderr.count("error: ") == result.stderr.count("error: <stdin>:1: runs spark-submit within") == 1


def test_a_properties_file_is_said_to_be_unread():
    told = imported(submit("--properties-file=job.conf")).not_carried
    assert told["--properties-file"].startswith("the file is not read; copy its properties")


def test_the_command_may_follow_two_dashes():
    result = sparkwright("import", "--", "spark-submit", "--name", "a", "local:///a.py", "$HOME")
    assert yaml.safe_load(result.stdout)["spec"]["arguments"] == ["$HOME"]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (f"{submit()} \\\n $(date +%F)", ":2: an argument: $(date +%F) is worked out by the shell"),
        (f'{submit()} "$@"', "$@ comes from the script's own arguments"),
        (f"if x; then A=1; else A=2; fi\n{submit()} $A", "$A is set again on line 1"),
        (f"A=1\nfor A in 2 3; do {submit()} $A; done", "$A is changed by `for` on line 2"),
        (f"A=$(hostname)\n{submit()} $A", "$A is set on line 1, where $(hostname) is worked out"),
        (f"A=(--name a)\n{submit('$A')}", "it is an array"),
        (f"A=<your bucket>\n{submit()} $A", "<your bucket> is a placeholder"),
        (submit("$OPTIONS"), "$OPTIONS is not set above"),
        (submit("--conf spark.kubernetes.a.token=$T"), "$T is not set above"),
        (submit("--name a \\ # first\n"), "must be the last character of its line"),
        (f"job:\n\t{submit('$(OPTIONS)')}", "$(OPTIONS) is worked out"),
        (f"script: {submit()}", "import that command as a script"),
        (submit("--name --verbose"), "--name: needs a value"),
        (f"```sh\n{submit()}\n```", ":1: is a Markdown code fence"),
        ("#!/bin/sh\nexec $SUBMIT a.py: b: c", "no command in it runs spark-submit"),
        (submit("--executor-memroy 1g"), 'did you mean "--executor-memory"'),
        (submit("\u2013-name a"), "retype it"),
        (submit("--conf spark.a"), "KEY=VALUE"),
        (submit("--num-executors many"), "--num-executors: must be a whole number"),
        (submit("--driver-memory 1.5g"), "--driver-memory: as spec.driver.memory"),
        (submit("--kill a"), "submits no job"),
        (submit(main="local:///a.jar"), "--class: as spec.mainClass: is required"),
        ("spark-submit --name a\n  a.py", "ends in a backslash"),
        ("spark-submit --name", "needs a value"),
        (f"\n{submit()} 'open", ":2: the ' here is never closed"),
        ("A0=xx\n" + "".join(f"A{n + 1}=$A{n}$A{n}\n" for n in range(40)) + submit(), "beyond the limit"),
    ],
    ids=lambda value: value[:40],
)
def test_a_command_that_cannot_be_read_for_sure_is_refused(script, words):
    assert words in refused(script)


def test_every_problem_is_told_in_one_run_and_none_that_follows_from_another():
    options = "$EXTRA --executor-memory $MEM --num-executors $N --driver-memory 1.5g --nmae x --conf spark.a=$A/$B"
    errors = refused(submit(options, "local:///a.jar $1")).splitlines()
    causes = ["$EXTRA", "$MEM", "$N", "--driver-memory", "--nmae", "$A", "$B", "$1"]
    assert len(errors) == len(causes)
    assert all(error.startswith("error: <stdin>:1: ") for error in errors)
    assert [cause for cause in causes if not any(f": {cause}" in error for error in errors)] == []


def test_the_advice_for_a_variable_works():
    script = f"B=${{B:-b}}\n{submit()} $A ${{C:-c}} $B"
    lines = re.findall(r"add the line (\w+)=VALUE at the top", refused(script))
    assert imported("".join(f"{name}={name}1\n" for name in lines) + script).spec["arguments"] == ["A1", "C1", "B1"]


@pytest.mark.parametrize("placeholder", ["<bucket>", "<your bucket>", "<s3://bucket/path>", "< bucket >", "{{ ds }}"])
def test_a_placeholder_is_named(placeholder):
    errors = refused(submit(f"--conf spark.a={placeholder} \\\n --class a.B", "local:///a.jar"))
    assert errors == f"error: <stdin>:1: --conf spark.a: {placeholder} is a placeholder; write the value in its place\n"


@pytest.mark.parametrize("redirections", ["<in >out", "< in > out", "<in 2>err", "<<<text"])
def test_redirections_are_no_placeholder(redirections):
    assert imported(f"{submit()} a {redirections}").spec["arguments"] == ["a"]


def test_a_placeholder_in_quotes_is_text_and_pointed_out():
    result = imported(submit("--conf 'spark.a=s3a://<bucket>/x' --conf 'spark.b=array<int>'"))
    assert result.spec["sparkConf"] == {"spark.a": "s3a://<bucket>/x", "spark.b": "array<int>"}
    assert [key for key in result.to_check if key.startswith("--conf")] == ["--conf spark.a"]


@pytest.mark.parametrize(
    "script",
    [
        submit("--conf spark.kubernetes.container.image=example.com/spark-py:2.4.5-hadoop2.7"),
        submit("--class a.B", "local:///a_2.11-1.0.jar"),
        submit("--packages org.apache.spark:spark-avro_2.12:2.4.4"),
        f"/opt/spark-2.3.1-bin-hadoop2.7/bin/{submit()}",
        "spark2-submit local:///a.py",
        submit("--conf spark.kubernetes.container.image=example.com/spark:v2.3"),
        submit("--jars local:///spark-sql-kafka-0-10_2.12-2.4.7.jar"),
        submit("--jars local:///spark-avro_2.11-4.0.0.jar"),
    ],
)
def test_spark_2_is_refused_until_a_later_version_is_given(script):
    (error,) = refused(script).splitlines()
    assert "is of Spark 2" in error
    result = imported(script, "--spark-version", "3.5.6")
    assert result.spec["sparkVersion"] == "3.5.6"


@pytest.mark.parametrize(
    ("image", "file", "version", "overruled"),
    [
        ("example.com/spark:3.4-java17", "a.jar", "3.4", None),
        ("example.com/billing:7-spark3.3", "a.jar", "3.3", None),
        ("billing:7", "sales_2.11/a.jar", SPARK_VERSION, None),
        ("billing:7", "spark-cassandra-connector_2.12-3.1.0.jar", SPARK_VERSION, None),
        ("spark:3.4.2", "spark-avro_2.12-3.4.0.jar", "3.4.2", None),
        ("billing-spark:2.3.0", "spark-avro_2.13-3.4.2.jar", "3.4.2", "2.3.0"),
        ("billing-spark:2.3.0", "spark-3.4.2/a.jar", "3.4.2", "2.3.0"),
        ("spark:4.0.1", "spark-avro_2.13-3.4.2.jar", "4.0.1", "3.4.2"),
    ],
)
def test_the_surest_sign_tells_the_version_and_a_conflict_is_told(image, file, version, overruled):
    result = imported(submit(f"--conf spark.kubernetes.container.image={image} --jars local:///{file}"))
    assert result.spec["sparkVersion"] == version
    assert re.findall(r"suggests Spark ([0-9.]+)", str(result.to_check)) == ([overruled] if overruled else [])


def test_a_refusal_of_spark_2_names_the_sign_that_it_overruled():
    options = "--conf spark.kubernetes.container.image=billing-spark:3.0.0 --jars local:///spark-avro_2.11-2.4.1.jar"
    assert "is of Spark 2.4.1 (though billing-spark:3.0.0 suggests 3.0.0)" in refused(submit(options))


@pytest.mark.parametrize(
    "before",
    [
        "perl -e '\n  $total = 0;\n'",
        "cat <<'END' >run.bat\n@echo off\nbin\\spark-submit.cmd a.py\nEND",
        "env=test\ndocker pull $env:A  # or $env:TAG",
    ],
)
def test_a_posix_script_is_not_taken_for_windows_by_its_other_commands(before):
    script = f"{before}\n{submit()} a  # was C:\\jobs"
    assert imported(script).to_check == imported(submit()).to_check
    (error,) = refused(f"{before}\n{submit()} $DAY").splitlines()
    assert "$DAY is not set" in error


@pytest.mark.parametrize("argument", ["^", "%TODAY%"])
def test_a_command_that_only_looks_like_cmd_exe_is_converted_and_pointed_out(argument):
    script = f"{submit()} {argument}\necho done"
    assert imported(script).spec["arguments"] == [argument]
    assert "looks like a cmd.exe command" in sparkwright("import", "-", stdin=script).stderr
    assert "is a cmd.exe command" in refused(f"@echo off\n{script}")


def test_a_property_that_has_no_effect_is_not_carried():
    keys = ["--conf fs.s3a.endpoint", "--conf spark.kubernetes.file.upload.path"]
    result = imported(submit(" ".join(f"{key}=a" for key in keys)))
    assert (list(result.not_carried), result.spec.get("sparkConf")) == (keys, None)


def test_a_jars_own_version_is_not_sparks():
    assert imported(submit("--class a.B", "local:///etl-spark-2.1.0.jar")).spec["sparkVersion"] == SPARK_VERSION


@pytest.mark.parametrize(
    ("script", "shell_name"),
    [
        ("spark-submit ^\n  --name a ^\n  a.py", "cmd.exe"),
        ("%SPARK_HOME%\\bin\\spark-submit.cmd a.py", "cmd.exe"),
        ("spark-submit `\n  --name a `\n  a.py", "PowerShell"),
        ('& "$env:SPARK_HOME\\bin\\spark-submit.cmd" a.py', "PowerShell"),
        ("spark-submit --class a.B ^\n  a.jar", "cmd.exe"),
        ("$job = 'a.py'; spark-submit $job", "PowerShell"),
        ("spark-submit C:\\jobs\\a.py", "Windows"),
    ],
)
def test_a_windows_command_is_called_that(script, shell_name):
    assert f":1: is a {shell_name} command" in refused(script)


def test_a_windows_shell_can_pass_the_words_itself():
    result = sparkwright("import", "--", ".\\bin\\spark-submit.cmd", "--py-files", "lib\\b.zip", "C:\\jobs\\a.py")
    spec = yaml.safe_load(result.stdout)["spec"]
    assert spec["mainApplicationFile"] == "local:///opt/spark/work-dir/a.py"
    assert spec["deps"] == {"pyFiles": ["local:///opt/spark/work-dir/b.zip"]}


def test_a_volume_that_lacks_a_property_is_refused_for_that_one():
    volume = "spark.kubernetes.driver.volumes.nfs.shared."
    (error,) = refused(submit(f"--conf {volume}mount.path=/a --conf {volume}options.path=/b")).splitlines()
    assert error.endswith(f"also needs {volume}options.server; add it")
