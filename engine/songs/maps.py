"""Maps of songs and of artists, with the layout and the region detection of the playlists' map."""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.arrays import (
    Ids,
    Indices,
    Mask,
    even_sample,
    open_record,
    save_arrays,
    save_record,
)
from engine.atlas import Borders, Region, Sheet, detect_regions
from engine.errors import PlayscapeError
from engine.knowledge import GENRES
from engine.library import Library, Track
from engine.model import densest_point, lay_out, rim_positions
from engine.progress import Progress, Report, ignore_progress
from engine.songs.listening import YearMark, mark_years, plays_of_tracks
from engine.songs.naming import name_groups
from engine.songs.space import Songs, SongSpace

MAX_SONGS = 20_000
"""A map of more songs keeps those that are in the most playlists."""
MAX_PLAYLISTS = 2000
"""The songs of more playlists are read from an even sample of this many."""

_LAYOUT_STEPS = 250
_MIN_REGIONS = 8
"""One person's few scenes may be nothing alike, and merged they would have no true name."""
_MIN_NAMED = 0.3
"""A region is named if this share of its dots have a genre, or are by its two main artists."""
_MAX_MARKS = 200
_MIN_SHARE_ON_MAP = 0.5
"""A playlist is marked if at least this share of its songs is on the map."""
_MAX_SHARE_OF_MAP = 0.8
"""A playlist with a larger share of the map's songs is everywhere, and is not marked."""

MapOf = Literal["songs", "artists"]


@dataclass(frozen=True)
class PlaylistMark:
    """One of the user's playlists, placed where its songs are densest."""

    id: int
    name: str
    x: float
    y: float


@dataclass(frozen=True, eq=False)
class SongMap:
    of: MapOf
    songs: Songs
    """Without their vectors, which only the layout needs."""
    dots: pl.DataFrame
    """A row for each dot: `songs.table`, or that of `songs.by_artist()`, and its `plays`."""
    dot_of_song: Indices
    """(len(songs),), or -1 for a song with no artist on a map of artists."""
    sheet: Sheet
    """Its ids are the rows of `dots`."""
    marks: list[PlaylistMark]
    is_sample: bool
    """Whether `MAX_SONGS` or `MAX_PLAYLISTS` left songs out."""
    years: list[YearMark]
    """Empty unless it is the map of the user's own songs, and they have a listening history."""

    def dots_of(self, songs: Mask) -> Ids:
        """The dots of these rows of `songs`, in rising order."""
        dots = np.unique(self.dot_of_song[songs]).astype(np.int64)
        return dots[dots >= 0]

    def songs_of(self, dots: Ids) -> Songs:
        """The songs of these dots, in the order of the dots."""
        rank = np.full(len(self.dots) + 1, -1)
        rank[dots] = np.arange(len(dots))
        ranks = rank[self.dot_of_song]
        rows = np.flatnonzero(ranks >= 0)
        return self.songs.take(rows[np.argsort(ranks[rows], stable=True)])

    def holding(self, tracks: Sequence[Track]) -> Mask:
        """Which rows of `songs` are among `tracks`. Built-in songs are matched by name."""
        table = self.songs.table
        mask = np.isin(table["track"].to_numpy(), [track.id for track in tracks if track.id])
        if names := {(track.artist, track.title) for track in tracks if not track.id}:
            mask |= [pair in names for pair in table.select("artist", "title").iter_rows()]
        return mask

    def is_map_of(self, tracks: Sequence[Track]) -> bool:
        return len(set(map(song_key, tracks))) == len(self.songs) and bool(
            self.holding(tracks).all()
        )

    def save(self, folder: Path) -> None:
        """Passes the map from a job to the window. It is no lasting format."""
        self.songs.table.write_ipc(folder / "songs.arrow")
        self.dots.write_ipc(folder / "dots.arrow")
        save_arrays(folder, dots=self.dot_of_song, xy=self.sheet.xy)
        save_record(folder / "borders", self.sheet.borders)
        records = (list(map(asdict, each)) for each in (self.sheet.regions, self.marks, self.years))
        (folder / "map.json").write_text(json.dumps([self.of, *records, self.is_sample]))

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Reads everything into memory, so that the folder can be deleted."""
        of, regions, marks, years, is_sample = json.loads((folder / "map.json").read_text())
        table, dots = (pl.read_ipc((folder / f"{n}.arrow").read_bytes()) for n in ("songs", "dots"))
        dot_of_song, xy = np.load(folder / "dots.npy"), np.load(folder / "xy.npy")
        borders = Borders(*map(np.array, vars(open_record(Borders, folder / "borders")).values()))
        sheet = Sheet(np.arange(len(xy)), xy, [Region(**region) for region in regions], borders)
        marks = [PlaylistMark(**mark) for mark in marks]
        years = [YearMark(**year) for year in years]
        return cls(of, _without_vectors(table), dots, dot_of_song, sheet, marks, is_sample, years)


def song_key(track: Track) -> Hashable:
    """The same for all tracks that share a dot."""
    return track.id or (track.artist, track.title)


def map_songs(
    space: SongSpace,
    of: MapOf = "songs",
    *,
    playlists: Sequence[int] | None = None,
    tracks: Sequence[Track] | None = None,
    report: Report = ignore_progress,
) -> SongMap:
    """Maps `tracks`, or the songs of `playlists`, or their artists.

    With neither, it maps the user's own songs, or the library's if no source is the user's.
    """
    report(Progress(f"Reading the {of}", 0))
    library = space.library
    songs, is_sample = _choose_songs(space, playlists, tracks)
    dots, dot_of_song = songs, np.arange(len(songs))
    if of == "artists":
        dots = songs.by_artist()
        # Names are drawn in the order of the dots, so the main artists get theirs first.
        dots = dots.take(np.argsort(-dots.table["songs"].to_numpy().astype(int), stable=True))
        row_of = {id: row for row, id in enumerate(dots.table["artist_id"])}
        dot_of_song = np.array([row_of.get(id, -1) for id in songs.table["artist_id"]], np.intp)
    if not len(dots):
        raise PlayscapeError(f"There are no {of} to map")

    def watch(done: float, _: object) -> None:
        report(Progress(f"Laying out the {of}", 0.2 + 0.7 * done))

    ids, known = np.arange(len(dots)), np.asarray(dots.vectors.any(axis=1))
    xy = rim_positions(ids)
    xy[known] = lay_out(dots.vectors[known], _LAYOUT_STEPS, 0, watch)
    report(Progress("Naming regions", 0.9))
    regions, borders = detect_regions(
        xy, dots.vectors, _genre_mix(dots), known.astype(np.float32), _MIN_REGIONS
    )
    unnamed = Sheet(ids, xy, regions, borders)
    members = [rows[known[rows]] for rows in map(unnamed.members, range(len(regions)))]
    sheet = Sheet(ids, xy, _named(regions, members, dots), borders)
    on_map, has_dot = songs.table["track"].to_numpy(), dot_of_song >= 0
    plays = np.bincount(dot_of_song[has_dot], plays_of_tracks(library, on_map)[has_dot], len(dots))
    table = dots.table.with_columns(plays=plays.astype(np.int64))
    is_mine = playlists is None and tracks is None
    years = mark_years(library, on_map, dot_of_song, xy, known) if is_mine else []
    found = SongMap(
        of, _without_vectors(songs.table), table, dot_of_song, sheet, [], is_sample, years
    )
    return replace(found, marks=_mark_playlists(library, found))


def _choose_songs(
    space: SongSpace, playlists: Sequence[int] | None, tracks: Sequence[Track] | None
) -> tuple[Songs, bool]:
    """The songs to map, each once, and whether a limit left some out."""
    library, is_sample = space.library, False
    if tracks is not None:
        unique = {song_key(track): track for track in tracks}
        songs = space.describe(list(unique.values()))
    elif playlists is None and len(space.mine):
        songs = space.mine
    else:
        ids = library.ids() if playlists is None else np.array(playlists, np.int64)
        is_sample, ids = len(ids) > MAX_PLAYLISTS, ids[even_sample(len(ids), MAX_PLAYLISTS)]
        songs = space.in_playlists(ids)
    if len(songs) <= MAX_SONGS:
        return songs, is_sample
    counts = songs.table["playlists"].to_numpy()
    return songs.take(np.sort(np.argsort(-counts, stable=True)[:MAX_SONGS])), True


def _without_vectors(table: pl.DataFrame) -> Songs:
    return Songs(table, np.empty((len(table), 0), np.float32))


def _genre_mix(dots: Songs) -> NDArray[np.uint8]:
    """(genres + 1, n) percentages, as `detect_regions` takes them. The last row is "unknown"."""
    row_of = {genre: row for row, genre in enumerate(GENRES)}
    rows = [row_of.get(genre, len(GENRES)) for genre in dots.table["broad_genre"]]
    mix = np.zeros((len(GENRES) + 1, len(dots)), np.uint8)
    mix[rows, np.arange(len(dots))] = 100
    return mix


def _named(regions: list[Region], members: list[Ids], dots: Songs) -> list[Region]:
    """Each region with its name, and with the two main artists of its commonest broad genre."""
    named, unknown = [], 0
    pairs = dots.table.select("lead", "broad_genre").rows()
    for region, rows, name in zip(regions, members, name_groups(dots, members), strict=True):
        held = [pairs[row] for row in rows.tolist()]
        genres = Counter(genre for _, genre in held)
        commonest = max(genres, key=genres.__getitem__, default=None)
        main = Counter(lead for lead, genre in held if lead and genre == commonest).most_common(2)
        # Songs with no genre gather, and two artists among hundreds are no name for them.
        if max(len(held) - genres[None], sum(count for _, count in main)) < _MIN_NAMED * len(held):
            unknown += 1
            name = "Unknown genre" + f" {unknown}" * (unknown > 1)
        artists = ", ".join(artist for artist, _ in main if artist not in name)
        named.append(replace(region, name=name, artists=artists))
    return named


def _mark_playlists(library: Library, found: SongMap) -> list[PlaylistMark]:
    """The user's playlists that lie on the map, longest first."""
    marks, on_map = [], found.songs.table["track"].to_numpy()
    has_genre = found.songs.table["genre"].is_not_null().to_numpy()
    own = sorted(library.playlists(library.own_playlists()), key=lambda each: -each.length)
    for playlist in own[:_MAX_MARKS]:
        assert playlist.id
        tracks = np.setdiff1d(library.identities(playlist.id)[0], [0])
        held = np.isin(on_map, tracks) & (found.dot_of_song >= 0)
        least, most = max(_MIN_SHARE_ON_MAP * len(tracks), 1), _MAX_SHARE_OF_MAP * len(on_map)
        if least <= held.sum() <= most:
            # Songs with no genre lie close together, and would draw every mark to them.
            if 2 * (held & has_genre).sum() >= held.sum():
                held &= has_genre
            x, y = densest_point(found.sheet.xy[found.dot_of_song[held]])
            marks.append(PlaylistMark(playlist.id, playlist.label, x, y))
    return marks
