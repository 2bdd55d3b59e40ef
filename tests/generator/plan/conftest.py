import json

import pytest

from sparkwright.documents.writing import dump_documents
from tests.generator.lint.conftest import Workspace

NOW = "2027-03-26T12:00Z"


class Planner(Workspace):
    def sides(self, old, new):
        for side, objects in (("old", old), ("new", new)):
            self.write(f"{side}/jobs.yaml", dump_documents(objects if isinstance(objects, list) else [objects]))

    def plan(self, *arguments):
        result = self.run("plan", *(arguments or ("old", "new")), "--now", NOW, "-o", "json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    def effects(self, *arguments):
        return [(change["name"], change["effect"]) for change in self.plan(*arguments)["changes"]]

    def change(self, old, new):
        self.sides(old, new)
        (change,) = self.plan()["changes"]
        return change

    def text(self, *arguments):
        return self.run("plan", "old", "new", "--now", NOW, *arguments).stdout


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Planner(tmp_path)
