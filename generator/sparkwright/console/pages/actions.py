"""Rerun, run now, suspend and resume."""

from flask import Blueprint

pages = Blueprint("actions", __name__)
