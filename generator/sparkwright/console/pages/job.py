"""One job."""

from flask import Blueprint

pages = Blueprint("job", __name__)


@pages.get("/jobs/<namespace>/<name>")
def show(namespace: str, name: str) -> str:
    raise NotImplementedError
