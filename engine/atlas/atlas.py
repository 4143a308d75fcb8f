"""An open atlas: a model, with the genres, regions and traits of its playlists."""

import json
from collections.abc import Iterable
from copy import copy
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.arrays import indices_in, open_arrays, open_record
from engine.atlas.facts import Clusters, Facts, Traits
from engine.atlas.sheet import Sheet
from engine.errors import PlayscapeError
from engine.features import Keys
from engine.knowledge import GENRE_SETS, UNKNOWN
from engine.library import PlaylistRefs, ids_of
from engine.model import Model, folders


class Atlas:
    """A snapshot of the library as it was when opened. A row is an index into `ids`."""

    def __init__(self, model: Model, folder: Path, genre_revision: int) -> None:
        self.model, self.library, self.genre_revision = model, model.library, genre_revision
        self.ids = model.ids
        self.inset: Sheet | None = None
        """In a view from `within`, the sheet that it is restricted to."""
        with folders.reading(model.info.id):
            self.genre_set: str = json.loads((folder / "atlas.json").read_text())["genre_set"]
            self.genres = [*GENRE_SETS[self.genre_set], UNKNOWN]
            self.clusters = open_record(Clusters, folder / "clusters")
            self.sheet = Sheet.open(folder / "sheet", self.ids, model.xy, self.library.notes)
            parts = ["facts", f"newcomers-{model.revision}"][: 1 + bool(model.newcomers)]
            self.facts = [open_record(Facts, folder / part) for part in parts]
            """For the trained playlists, and then for any newcomers."""

    @property
    def is_behind(self) -> bool:
        """Whether the library's playlists or genres have changed since."""
        return self.model.is_behind or self.library.notes.genre_revision != self.genre_revision

    @cached_property
    def traits(self) -> Traits:
        columns = ([getattr(facts.traits, f.name) for facts in self.facts] for f in fields(Traits))
        return Traits(*(self.model.merged(parts, axis=-1) for parts in columns))

    def within(self, sheet: Sheet | None) -> Self:
        """A view whose queries stay within a selection's own sheet, and know its regions."""
        if sheet is None or sheet is self.sheet:
            return self
        view = copy(self)
        view.inset, view.traits = sheet, self.traits
        return view

    def rows_of(self, playlists: PlaylistRefs) -> NDArray[np.intp]:
        rows = indices_in(self.ids, ids := ids_of(playlists))
        if (rows < 0).any():
            raise PlayscapeError(f"No playlist with the id {ids[rows < 0][0]} is on the map")
        return rows

    def rows_among(self, ids: NDArray[np.int64]) -> NDArray[np.intp]:
        """The rows of those ids that are on the map."""
        rows = indices_in(self.ids, ids)
        return rows[rows >= 0]

    def region_names(self) -> list[str]:
        sheets = filter(None, (self.inset, self.sheet))
        return list(dict.fromkeys(region.name for sheet in sheets for region in sheet.regions))

    def in_region(self, name: str) -> NDArray[np.int64]:
        """Empty if no region is called so."""
        for sheet in filter(None, (self.inset, self.sheet)):
            if (region := sheet.region_called(name)) is not None:
                return sheet.members(region)
        return self.ids[:0]

    def rows_on(self, sheet: Sheet) -> NDArray[np.intp] | slice:
        return slice(None) if sheet is self.sheet else self.rows_of(sheet.ids)

    def from_sources(self, sources: Iterable[int]) -> NDArray[np.bool_]:
        # Each new map asks this, and merging all the traits would hold the window up.
        wanted = np.fromiter(sources, np.int32)
        return self.model.merged([np.isin(facts.traits.source, wanted) for facts in self.facts])

    def genres_of_tracks(self, playlist: int) -> NDArray[np.uint8]:
        """An index into `genres` for each entry."""
        entries = self.library.entries(playlist).astype(np.int64)
        genres = np.full(len(entries), len(self.genres) - 1, np.uint8)
        for facts in self.facts:
            places = indices_in(facts.spelling_ids, entries)
            genres[places >= 0] = facts.genre_of[places[places >= 0]]
        return genres

    def artists_named(self, keys: Keys) -> list[str]:
        """The names of the artists with these feature keys."""
        examples = np.zeros(len(keys), np.int32)
        for facts in reversed(self.facts):
            places = indices_in(facts.artist_keys, keys)
            examples[places >= 0] = facts.artist_examples[places[places >= 0]]
        names = iter(self.library.get_tracks(examples[examples > 0]))
        return [next(names).artist_label if example else "" for example in examples]

    def open_sheet(self, folder: Path) -> Sheet:
        """What `building.map_again` saved. The folder may go once this returns."""
        points = {name: array.copy() for name, array in open_arrays(folder / "points").items()}
        sheet = Sheet.open(folder, points["ids"], points["xy"], self.library.notes)
        sheet.borders = type(sheet.borders)(*map(np.copy, vars(sheet.borders).values()))
        return sheet
