"""One line for each record, as JSON or text, naming the object that is being reconciled."""

import json
import logging
import sys
from contextvars import ContextVar
from datetime import UTC, datetime

subject: ContextVar[tuple[str, str, str] | None] = ContextVar("subject", default=None)
"""Kind, namespace and name of the object that is being reconciled."""

# A message may hold users' text, which must neither start a line nor steer a terminal.
_CONTROL_CHARACTERS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        about = subject.get()
        trace = self.formatException(record.exc_info) if record.exc_info else ""
        if self._as_json:
            fields = {"time": time, "level": record.levelname.lower(), "message": record.getMessage()}
            if about:
                fields.update(zip(("kind", "namespace", "name"), about, strict=True))
            if trace:
                fields["exception"] = trace
            return json.dumps(fields)
        prefix = "{} {}/{}: ".format(*about) if about else ""
        line = f"{time} {record.levelname:<7} {prefix}{record.getMessage()}"
        return "\n    ".join(each.translate(_CONTROL_CHARACTERS) for each in (line, *trace.splitlines()))


def configure(level: str, format_: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(Formatter(format_ == "json"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    # Libraries stay at warning: their debug output can hold credentials.
    logging.getLogger(__package__).setLevel(level.upper())
