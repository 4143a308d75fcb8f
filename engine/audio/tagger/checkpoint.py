"""Reads an uncompressed TensorFlow checkpoint without TensorFlow.

Its index is a LevelDB table from each variable's name to a protocol buffer, which gives the
variable's type, its shape and where it lies in the data file.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

Variables = dict[str, NDArray[np.float32]]

_FOOTER_BYTES = 48
_TYPE, _SHAPE, _OFFSET = 1, 2, 4
_DIMENSION, _SIZE = 2, 1
_FLOAT = 1


def read_checkpoint(index: bytes, data: bytes) -> Variables:
    footer = BytesIO(index[-_FOOTER_BYTES:])
    _block(index, footer)  # The first is the table's own metadata.
    variables = {}
    for _, handle in _key_values(_block(index, footer)):
        for name, value in _key_values(_block(index, BytesIO(handle))):
            entry = _fields(value)
            if name and entry[_TYPE] == [_FLOAT]:
                shape = [_fields(each)[_SIZE][0] for each in _fields(entry[_SHAPE][0])[_DIMENSION]]
                values = np.frombuffer(data, "<f4", math.prod(shape), sum(entry[_OFFSET]))
                variables[name.decode()] = values.reshape(shape)
    return variables


def _block(table: bytes, handle: BytesIO) -> bytes:
    start, size = _varint(handle), _varint(handle)
    return table[start : start + size]


def _key_values(block: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Decodes a LevelDB block, whose keys are prefix-compressed."""
    end = len(block) - 4 * (int.from_bytes(block[-4:], "little") + 1)
    stream, key = BytesIO(block), b""
    while stream.tell() < end:
        shared, added, size = _varint(stream), _varint(stream), _varint(stream)
        key = key[:shared] + stream.read(added)
        yield key, stream.read(size)


def _fields(message: bytes) -> dict[int, list[Any]]:
    """The values of each field of a protocol buffer, by its number."""
    stream, fields = BytesIO(message), defaultdict(list)
    while stream.tell() < len(message):
        number, wire_type = divmod(_varint(stream), 8)
        if wire_type == 0:
            fields[number].append(_varint(stream))
        else:
            size = _varint(stream) if wire_type == 2 else {1: 8, 5: 4}[wire_type]
            fields[number].append(stream.read(size))  # type: ignore[arg-type]
    return fields


def _varint(stream: BytesIO) -> int:
    value = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        value, shift = value | (byte & 0x7F) << shift, shift + 7
    return value | byte << shift
