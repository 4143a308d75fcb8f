"""64-bit digests that are the same in every version and on every machine, so they can be stored."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl


def digests(contents: Iterable[bytes]) -> NDArray[np.int64]:
    packed = b"".join([blake2b(content, digest_size=8).digest() for content in contents])
    return np.frombuffer(packed, "<i8")


def digest(content: bytes) -> int:
    return int(digests([content])[0])


def digests_of(texts: "pl.Series") -> "pl.Series":
    """The digest of each text. Null stays null."""
    import polars as pl  # slow to import, and the window needs only the others

    present = texts.drop_nulls().unique()
    values = digests(present.cast(pl.Binary).to_list())
    return texts.replace_strict(present, pl.Series(values), default=None, return_dtype=pl.Int64)
