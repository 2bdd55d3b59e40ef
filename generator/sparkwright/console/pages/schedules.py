"""The schedules, and one schedule's ticks."""

from flask import Blueprint

pages = Blueprint("schedules", __name__)


@pages.get("/schedules")
def index() -> str:
    raise NotImplementedError


@pages.get("/schedules/<namespace>/<name>")
def show(namespace: str, name: str) -> str:
    raise NotImplementedError
