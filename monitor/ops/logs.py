"""The service's log, on standard error: plain lines, or one JSON object a line."""

import json
import logging
import re
import time
from datetime import UTC, datetime

_CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f]")


class _PlainLines(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        """The line with control characters escaped, so that a source cannot forge one."""
        return _CONTROL_CHARACTERS.sub(" ", super().formatMessage(record))


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "source": getattr(record, "source", None),
            "exception": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: value for name, value in entry.items() if value is not None})


def start_logging(log_format: str) -> None:
    plain = _PlainLines("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%dT%H:%M:%SZ")
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines() if log_format == "json" else plain)
    # Libraries stay at warnings: at the level of information, they print addresses that hold tokens.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("monitor").setLevel(logging.INFO)
