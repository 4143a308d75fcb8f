"""Writes unexpected errors to a log file, which a user can attach to a bug report."""

import logging
import traceback
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

import platformdirs

from engine.errors import EXPECTED_ERRORS
from engine.worker import WorkerCrashError


def log_file() -> Path:
    return platformdirs.user_log_path("Playscape", appauthor=False) / "playscape.log"


def log_error(error: BaseException) -> str:
    """Logs the traceback and returns it. An expected error is not logged, and gives ""."""
    if isinstance(error, WorkerCrashError):
        details = f"{error}\n{error.details}"
    elif isinstance(error, EXPECTED_ERRORS):
        return ""
    else:
        details = "".join(traceback.format_exception(error))
    with suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), "a", 1 << 20, 1, "utf-8", errors="replace")
        with closing(handler):
            handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            handler.handle(logging.makeLogRecord({"msg": details}))
    return details
