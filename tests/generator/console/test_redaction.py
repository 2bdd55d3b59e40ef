import pytest

from sparkwright.console.redaction import Redactor

SPEC = {
    "arguments": ["--password", "hunter2hunter2", "--table", "orders"],
    "sparkConf": {
        "spark.db.url": "jdbc:postgresql://etl:in-the-url@db/orders?ssl=true&apiKey=in-the-query",
        "spark.db.password": 'a "quoted" one',
        "spark.db.token": "abc",
    },
    "driver": {"env": [{"name": "API_TOKEN", "value": "of-the-env"}]},
}
TEXTS = {
    "an argument": ("args: --password hunter2hunter2 orders", "args: --password (hidden) orders"),
    "a variable": ("env of-the-env", "env (hidden)"),
    "parts of a URL": ("tried in-the-url and in-the-query", "tried (hidden) and (hidden)"),
    "as JSON": (r'Invalid value: "a \"quoted\" one"', 'Invalid value: "(hidden)"'),
    "a short one, by its field": (
        "spec.sparkConf[\"spark.db.token\"]: 'abc' is bad; spec.driver.memory: 'lots' is no size",
        "spec.sparkConf[\"spark.db.token\"]: (hidden) is bad; spec.driver.memory: 'lots' is no size",
    ),
    "one that is cut short": (
        'spec.arguments[1]: is bad; found "hunter2h...',
        "spec.arguments[1]: is bad; found (hidden)",
    ),
    "one that an edit has removed": (
        "spec.sparkConf[\"spark.old.secret\"]: 'earlier' is bad",
        'spec.sparkConf["spark.old.secret"]: (hidden) is bad',
    ),
    "one that only looks it": ("spec.proxyUser: 'password=earlier' is bad", "spec.proxyUser: (hidden) is bad"),
    "words that are in any text": ("abc of orders is true", "abc of orders is true"),
}


@pytest.mark.parametrize(("text", "shown"), TEXTS.values(), ids=TEXTS)
def test_what_the_spec_hides_is_hidden_where_it_is_quoted(text, shown):
    assert Redactor(SPEC).text(text) == shown


def test_the_names_in_a_status_stay():
    status = {"podName": "of-the-env", "attempts": [{"logTail": "of-the-env", "exitCode": 1}]}
    assert Redactor(SPEC).messages(status) == status | {"attempts": [{"logTail": "(hidden)", "exitCode": 1}]}
