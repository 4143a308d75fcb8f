"""Reads playlists' vectors that were made elsewhere."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from engine.arrays import Vectors, indices_in, open_array
from engine.errors import BadFileError
from engine.formats.inputs import InputFile
from engine.formats.registry import faults_named
from engine.formats.tables import row_groups

_NEEDS = "it needs one row for each playlist's id, and columns v0, v1 and so on"


def read_vectors(file: Path, ids: NDArray[np.int64], wanted: NDArray[np.int64]) -> Vectors:
    """Those of the `wanted` playlists, from a `.npy` or a `.parquet` file as `map` saves them."""
    try:
        if file.suffix.lower() == ".npy":
            vectors = open_array(file)
            if vectors.ndim != 2 or len(vectors) != len(ids):
                raise BadFileError(
                    str(file),
                    f"it needs one row for each of {len(ids):,} playlists, not {vectors.shape}",
                )
        elif file.suffix.lower() == ".parquet":
            ids, vectors = _from_table(InputFile(file, file.stat().st_size))
        else:
            raise BadFileError(str(file), "vectors must be in a .npy or a .parquet file")
        distinct, first = np.unique(ids, return_index=True)
        rows = indices_in(distinct, wanted) if len(distinct) == len(ids) and vectors.size else None
        if rows is None or (rows < 0).any():
            raise BadFileError(str(file), _NEEDS)
        with np.errstate(over="ignore"):
            found = np.asarray(vectors[first[rows]], np.float32)
    except (OSError, ValueError) as error:
        said = str(error).partition("\n")[0]
        raise BadFileError(str(file), f"it cannot be read as vectors ({said})") from error
    if not np.isfinite(found).all():
        raise BadFileError(str(file), "some of its values are not finite numbers")
    return found


def _from_table(file: InputFile) -> tuple[NDArray[np.int64], Vectors]:
    with faults_named(file), row_groups.opened(file) as table:
        names = table.schema.names
        axes = [place for place, name in enumerate(names) if re.fullmatch(r"v\d+", name)]
        places = [names.index("id"), *axes] if "id" in names and axes else []
        if not places or any(pa.types.is_nested(table.schema.field(at).type) for at in places):
            raise BadFileError(str(file), _NEEDS)
        ids, vectors = [np.empty(0, np.int64)], [np.empty((0, len(axes)), np.float32)]
        for batch in table.batches(places):
            ids.append(np.asarray(batch[places[0]].cast(pa.int64()).fill_null(-1)))
            columns = [batch[place].cast(pa.float32(), safe=False) for place in axes]
            vectors.append(np.column_stack(columns))
    return np.concatenate(ids), np.concatenate(vectors)
