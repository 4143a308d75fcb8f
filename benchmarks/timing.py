"""Stopwatches."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """Seconds, and the result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def print_latency(what: str, work: Callable[[T], object], inputs: Iterable[T]) -> float:
    """Prints and returns the median in milliseconds. The first input only warms up."""
    times = []
    for each in inputs:
        start = time.perf_counter()
        work(each)
        times.append(1000 * (time.perf_counter() - start))
    median, slow = np.percentile(times[1:], [50, 95])
    print(f"{what:44}{median:8.2f} ms median{slow:8.2f} ms at the 95th percentile", flush=True)
    return float(median)
