"""Rebuilds the generated files of a checkout: `python -m sparkwright.generate`."""

from pathlib import Path

from sparkwright.documents.writing import dump_yaml
from sparkwright.lint.schemas import schema_files
from sparkwright.openapi import core_types_file
from sparkwright.render.helm import chart_files
from sparkwright.render.output import write_tree
from sparkwright.render.reference import crds_page, values_page
from sparkwright.render.templates import TEMPLATES
from sparkwright.sandbox.control_plane import control_plane
from sparkwright.values.model import Values
from sparkwright_sidecar.api.crd import build_crd
from sparkwright_sidecar.api.kinds import KINDS

CHECKOUT = TEMPLATES.parent
CHART = CHECKOUT / "charts/sparkwright"
CORE_TYPES = CHECKOUT / "sidecar/sparkwright_sidecar/api/core_types.json"


def generated_files() -> dict[Path, str]:
    """All but the chart, which is made from some of these, and `CORE_TYPES`, which needs an API server."""
    return {
        **{
            TEMPLATES / f"files/crds/{kind.plural}.yaml": dump_yaml({"spec": build_crd(kind)["spec"]}) for kind in KINDS
        },
        **{CHECKOUT / "schemas" / name: text for name, text in schema_files().items()},
        CHECKOUT / "docs/values.md": values_page(),
        CHECKOUT / "docs/crds.md": crds_page(),
    }


def main() -> None:
    with control_plane() as plane:
        CORE_TYPES.write_text(core_types_file(plane.client), encoding="utf-8")
    for path, text in generated_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    write_tree(CHART, chart_files(Values()))


if __name__ == "__main__":
    main()
