"""What needs someone now."""

from flask import Blueprint

pages = Blueprint("overview", __name__)


@pages.get("/")
def show() -> str:
    raise NotImplementedError
