"""One map: the whole of a model's, a selection that was laid out again, or a map of songs."""

import json
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Points, even_sample, indices_in, open_record, save_record
from engine.atlas.regions import GRID, Borders, Region, cell_of
from engine.errors import PlayscapeError
from engine.library import Notes, RegionName, checked_name

_SAMPLE = 500
_MIN_OVERLAP = 0.4


class Sheet:
    def __init__(
        self,
        ids: NDArray[np.int64],
        xy: Points,
        found: list[Region],
        borders: Borders,
        notes: Notes | None = None,
    ) -> None:
        """`notes` holds the names that a person gave to regions of playlists."""
        self.ids, self.xy, self.borders = ids, xy, borders
        self._found, self._notes = found, notes
        self._region_of_each: dict[int, NDArray[np.int16]] = {}

    @classmethod
    def open(cls, folder: Path, ids: NDArray[np.int64], xy: Points, notes: Notes) -> Self:
        found = [Region(**region) for region in json.loads((folder / "regions.json").read_text())]
        return cls(ids, xy, found, open_record(Borders, folder), notes)

    @staticmethod
    def save(folder: Path, regions: list[Region], borders: Borders) -> None:
        save_record(folder, borders)
        (folder / "regions.json").write_text(json.dumps(list(map(asdict, regions))))

    @cached_property
    def cells(self) -> NDArray[np.int32]:
        return cell_of(self.xy)

    @cached_property
    def regions(self) -> list[Region]:
        """Broad ones first, under the names that a person has given them."""
        given = self._given_names()
        taken = {name.casefold() for name in given.values()}
        return [
            replace(region, name=given[number], numbered=False)
            if number in given
            else replace(region, name=f"{region.name} ({number + 1})")
            if region.name.casefold() in taken
            else region
            for number, region in enumerate(self._found)
        ]

    def region_of_each(self, level: int = 0) -> NDArray[np.int16]:
        if level not in self._region_of_each:
            self._region_of_each[level] = self.borders.cells[level].ravel().take(self.cells)
        return self._region_of_each[level]

    def regions_at(self, x: float, y: float) -> list[int]:
        """From the broadest to the finest."""
        row, column = divmod(int(cell_of(np.array([[x, y]], np.float32))[0]), GRID)
        return list(dict.fromkeys(self.borders.cells[:, row, column].tolist()))

    def members(self, region: int) -> NDArray[np.int64]:
        return self.ids[self.region_of_each(self._found[region].level) == region]

    def region_called(self, name: str) -> int | None:
        names = [region.name.casefold() for region in self.regions]
        wanted = " ".join(name.casefold().split())
        return names.index(wanted) if wanted in names else None

    def rename(self, region: int, name: str) -> None:
        """An empty name brings back the region's own."""
        assert self._notes
        named, earlier = None, self._given_names().get(region)
        if name.strip() and (name := checked_name(name)) != self._found[region].name:
            given = {
                each.name.casefold() for each in self._notes.region_names() if each.name != earlier
            }
            if self.region_called(name) not in (None, region) or name.casefold() in given:
                raise PlayscapeError(f"Another region, on this or another map, is called {name!r}")
            members = self.members(region)
            sample = members[even_sample(len(members), _SAMPLE)].astype(np.int32)
            named = RegionName(name, sample, len(members))
        self._notes.replace_region_name(earlier, named)
        vars(self).pop("regions", None)

    def _given_names(self) -> dict[int, str]:
        """A name goes to the region that has most nearly the playlists that it was given to."""
        given = {}
        sizes = np.array([region.playlists for region in self._found])
        for named in self._notes.region_names() if self._notes else ():
            rows = indices_in(self.ids, named.sample.astype(np.int64))
            cells = cell_of(self.xy[rows[rows >= 0]])
            around = self.borders.cells.reshape(len(self.borders.cells), -1)[:, cells]
            inside = np.max([np.bincount(level, minlength=len(sizes)) for level in around], axis=0)
            both = np.minimum(inside * named.playlists / max(len(named.sample), 1), sizes)
            overlap = both / np.maximum(named.playlists + sizes - both, 1)
            if overlap.max() >= _MIN_OVERLAP:
                given[int(overlap.argmax())] = named.name
        return given
