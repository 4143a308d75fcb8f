"""Array types and helpers, and folders of `.npy` files, which are memory-mapped and run no code."""

from dataclasses import Field, fields, is_dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Annotated, Any, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

Record = TypeVar("Record")
Ids = NDArray[np.int64]
Indices = NDArray[np.integer]
Mask = NDArray[np.bool_]
Vectors = NDArray[np.float32]
"""(n, dimensions)"""
Points = NDArray[np.float32]
"""(n, 2) positions on the map."""


def save_arrays(folder: Path, **arrays: NDArray[Any]) -> None:
    folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def open_arrays(folder: Path) -> dict[str, NDArray[Any]]:
    """Each array in the folder by name, memory-mapped and read-only."""
    # Given a Path, numpy spends as long on resolving it as on all the rest.
    files = folder.glob("*.npy")
    return {file.stem: np.asarray(np.load(str(file), mmap_mode="r")) for file in files}


def save_record(folder: Path, record: Any) -> None:
    """Saves a dataclass whose fields are arrays, or nested dataclasses of arrays.

    Each file is named after its field, unless that is `Annotated` with another name.
    """
    save_arrays(folder)
    for each in fields(record):
        if is_dataclass(value := getattr(record, each.name)):
            save_record(folder / _file_name(each), value)
        else:
            save_arrays(folder, **{_file_name(each): value})


def open_record(kind: type[Record], folder: Path) -> Record:
    assert is_dataclass(kind)
    arrays = open_arrays(folder)

    def read(declared: Field[Any]) -> Any:
        name, field_type = _file_name(declared), declared.type
        if get_origin(field_type) is Annotated:
            field_type = get_args(field_type)[0]
        if isinstance(field_type, type) and is_dataclass(field_type):
            return open_record(field_type, folder / name)
        if name not in arrays:
            raise FileNotFoundError(folder / f"{name}.npy")
        return arrays[name]

    return kind(*map(read, fields(kind)))


def _file_name(declared: Field[Any]) -> str:
    return getattr(declared.type, "__metadata__", [declared.name])[0]


def to_unit_length(vectors: Vectors) -> Vectors:
    """Scales each row in place. A row of zeros stays as it is."""
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-20)[:, None]
    return vectors


def even_sample(count: int, max_count: int) -> NDArray[np.intp]:
    """At most `max_count` evenly spaced indices below `count`."""
    return np.linspace(0, count - 1, min(count, max_count)).astype(np.intp)


def indices_in(sorted_keys: NDArray[np.int64], keys: NDArray[np.int64]) -> NDArray[np.intp]:
    """The index of each key in `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    first, last = int(sorted_keys[0]), int(sorted_keys[-1])
    if last - first == len(sorted_keys) - 1:  # Ids mostly count up without a gap.
        indices = keys - first
        indices[(keys < first) | (keys > last)] = -1
        return indices
    indices = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[indices] == keys, indices, -1)


def open_array(file: Path) -> NDArray[Any]:
    """Memory-mapped. Raises `ValueError` unless it is a whole array of real numbers."""
    try:
        array = np.lib.format.open_memmap(file, "r")
    # The header is Python source, and numpy passes on whatever its parser raises.
    except (SyntaxError, TokenError, TypeError, OverflowError, RecursionError) as error:
        raise ValueError("the array's header is damaged") from error
    if array.dtype.kind not in "biuf":
        raise ValueError("the array holds no real numbers")
    return array
