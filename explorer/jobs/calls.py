"""Sends a function call to a job's child process as JSON, and makes it there."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypedDict, TypeVar

from engine.library import Library
from engine.progress import Report

P = ParamSpec("P")
R = TypeVar("R")

Task: TypeAlias = Callable[Concatenate[Library, Report, P], R]
"""A module-level function that a job runs. Its other arguments and its result are JSON values."""
OnSuccess: TypeAlias = Callable[[R], object] | None


class Call(TypedDict):
    function: str
    args: tuple[object, ...]
    kwargs: dict[str, object]


def import_path(function: Callable[..., object]) -> str:
    return f"{function.__module__}:{function.__name__}"


def invoke(call: Call, *leading: object) -> Any:
    return resolve_name(call["function"])(*leading, *call["args"], **call["kwargs"])


def run_task(folder: str, call: Call, report: Report) -> Any:
    """The entry point of the child process."""
    with Library(folder) as library:
        return invoke(call, library, report)
