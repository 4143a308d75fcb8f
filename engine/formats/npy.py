"""Opens a `.npy` file that came from elsewhere."""

from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray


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
