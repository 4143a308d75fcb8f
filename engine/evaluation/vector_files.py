"""Reads playlists' vectors that were made elsewhere."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from engine.arrays import Ids, Vectors, indices_in, open_array
from engine.errors import BadFileError
from engine.formats import InputFile, naming_errors, row_groups

_EXPECTED_LAYOUT = "it needs one row for each playlist's id, and columns v0, v1 and so on"


def read_vectors(file: Path, ids: Ids, wanted: Ids) -> Vectors:
    """The `wanted` vectors, from a `.npy` file with a row for each of `ids`, or Parquet."""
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
            raise BadFileError(str(file), _EXPECTED_LAYOUT)
        with np.errstate(over="ignore"):
            found = np.asarray(vectors[first[rows]], np.float32)
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise BadFileError(str(file), f"it cannot be read as vectors ({reason})") from error
    if not np.isfinite(found).all():
        raise BadFileError(str(file), "some of its values are not finite numbers")
    return found


def _from_table(file: InputFile) -> tuple[Ids, Vectors]:
    with naming_errors(file), row_groups.open_parquet(file) as table:
        names = table.schema.names
        axes = [index for index, name in enumerate(names) if re.fullmatch(r"v\d+", name)]
        indices = [names.index("id"), *axes] if "id" in names and axes else []
        if not indices or any(
            pa.types.is_nested(table.schema.field(index).type) for index in indices
        ):
            raise BadFileError(str(file), _EXPECTED_LAYOUT)
        ids, vectors = [np.empty(0, np.int64)], [np.empty((0, len(axes)), np.float32)]
        for batch in table.batches(indices):
            ids.append(np.asarray(batch[indices[0]].cast(pa.int64()).fill_null(-1)))
            columns = [batch[index].cast(pa.float32(), safe=False) for index in axes]
            vectors.append(np.column_stack(columns))
    return np.concatenate(ids), np.concatenate(vectors)
