"""An inverted index of artists or titles: from a normalised name to its spellings."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.ragged import Offsets, gather, offsets_of


@dataclass(frozen=True)
class Texts:
    """Millions of strings in two arrays."""

    utf8: NDArray[np.uint8]
    offsets: Offsets

    @classmethod
    def of(cls, joined: str, lengths: NDArray[np.integer]) -> Self:
        return cls(np.frombuffer(joined.encode(), np.uint8), offsets_of(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, place: int) -> str:
        return self.utf8[self.offsets[place] : self.offsets[place + 1]].tobytes().decode()


@dataclass(frozen=True)
class Lists:
    """A list of numbers for each row."""

    offsets: Offsets
    values: NDArray[np.int32]

    def __getitem__(self, row: int) -> NDArray[np.int32]:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def joined(self, rows: NDArray[np.integer]) -> NDArray[np.int32]:
        return self.values[gather(self.offsets, rows)[1]]


@dataclass(frozen=True)
class NameIndex:
    keys: Texts
    """Normalised and sorted."""
    shown: Texts
    spellings: Lists
    plays: NDArray[np.int32]

    def spellings_of(self, key: str | None) -> NDArray[np.int32]:
        place = bisect_left(self.keys, key or "")
        found = bool(key) and place < len(self.keys) and self.keys[place] == key
        return self.spellings.joined(np.arange(place, place + found))

    def starting_with(self, key: str, most: int) -> list[tuple[str, int]]:
        """Names and their plays, most played first."""
        start, stop = (bisect_left(self.keys, edge) for edge in (key, key + "\U0010ffff"))
        plays = self.plays[start:stop]
        best = np.argpartition(-plays, most)[:most] if len(plays) > most else np.arange(len(plays))
        found = [(self.shown[start + place], int(plays[place])) for place in best.tolist()]
        return sorted(found, key=lambda pair: (-pair[1], pair[0]))
