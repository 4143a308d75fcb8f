"""Reads playlists' vectors that were made elsewhere."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.arrays import Vectors
from engine.errors import BadFileError
from engine.library.bags import places_in


def read_vectors(file: Path, ids: NDArray[np.int64], wanted: NDArray[np.int64]) -> Vectors:
    """Those of the `wanted` playlists, from a `.npy` or a `.parquet` file as `map` saves them."""
    try:
        if file.suffix.lower() == ".npy":
            vectors = np.load(file, mmap_mode="r")
            if vectors.ndim != 2 or len(vectors) != len(ids):
                raise BadFileError(
                    str(file),
                    f"it needs one row for each of {len(ids):,} playlists, not {vectors.shape}",
                )
        elif file.suffix.lower() == ".parquet":
            table = pl.read_parquet(file, glob=False).sort("id")
            ids, vectors = (
                table["id"].cast(pl.Int64).to_numpy(),
                table.select(pl.col(r"^v\d+$")).to_numpy(),
            )
        else:
            raise BadFileError(str(file), "vectors must be in a .npy or a .parquet file")
        rows = places_in(ids, wanted) if len(np.unique(ids)) == len(ids) and vectors.size else None
        if rows is None or (rows < 0).any():
            raise BadFileError(
                str(file), "it needs one row for each playlist's id, and columns v0, v1 and so on"
            )
        found = np.asarray(vectors[rows], np.float32)
    except (OSError, EOFError, ValueError, pl.exceptions.PolarsError) as error:
        raise BadFileError(
            str(file), f"it cannot be read as vectors ({str(error).splitlines()[0]})"
        ) from error
    if not np.isfinite(found).all():
        raise BadFileError(str(file), "some of its values are not finite numbers")
    return found
