"""64-bit digests that are the same in every version and on every machine, so they can be stored."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray


def digests(contents: Iterable[bytes]) -> NDArray[np.int64]:
    packed = b"".join([blake2b(content, digest_size=8).digest() for content in contents])
    return np.frombuffer(packed, "<i8")


def digest(content: bytes) -> int:
    return int(digests([content])[0])
