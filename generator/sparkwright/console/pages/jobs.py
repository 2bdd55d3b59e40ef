"""Every job, with search and filters."""

from flask import Blueprint

pages = Blueprint("jobs", __name__)


@pages.get("/jobs")
def show() -> str:
    raise NotImplementedError
