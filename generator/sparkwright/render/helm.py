"""The Helm chart. It is a real one: `helm upgrade --set` changes it with no Python present."""

import json

from sparkwright.documents.writing import dump_yaml
from sparkwright.render.go_templates import chart_templates
from sparkwright.render.output import RECORD
from sparkwright.render.templates import read_template, templates_like
from sparkwright.values.describing import commented_yaml, values_table
from sparkwright.values.model import Values
from sparkwright.values.schema import values_schema
from sparkwright_sidecar import __version__

_CHART = {
    "apiVersion": "v2",
    "name": "sparkwright",
    "description": "Apache Spark on Kubernetes, the GitOps way",
    "type": "application",
    "version": __version__,
    "appVersion": __version__,
    # Scheduling gates, without which a job could run twice.
    "kubeVersion": ">=1.27.0-0",
    "keywords": ["spark", "operator", "gitops"],
}


def chart_files(values: Values) -> dict[str, str]:
    """The chart, by path, with `values` as its defaults."""
    return {
        "Chart.yaml": dump_yaml(_CHART),
        ".helmignore": f"{RECORD}\n",
        "README.md": read_template("chart/README.md") + values_table(values),
        "values.yaml": commented_yaml(values),
        "values.schema.json": json.dumps(values_schema(), indent=2) + "\n",
        "templates/NOTES.txt": read_template("chart/NOTES.txt"),
        **{f"templates/{name}": text for name, text in chart_templates().items()},
        **{name: read_template(name) for name in templates_like("files/**/*")},
    }
