"""One page of a long list, by the `page` in the URL."""

import math
import re
from collections.abc import Sequence
from typing import Generic, TypeVar

from flask import request
from werkzeug.exceptions import BadRequest

T = TypeVar("T")

PAGE_SIZE = 50


class Page(Generic[T]):
    def __init__(self, items: Sequence[T]) -> None:
        wanted = request.args.get("page") or "1"
        if not re.fullmatch("[1-9][0-9]{0,8}", wanted):
            raise BadRequest("`page` is a number from 1 up.")
        self.total, self.last = len(items), max(math.ceil(len(items) / PAGE_SIZE), 1)
        # A list may shrink under its reader.
        self.number = min(int(wanted), self.last)
        self.skipped = (self.number - 1) * PAGE_SIZE
        self.shown = items[self.skipped : self.skipped + PAGE_SIZE]
