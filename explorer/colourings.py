"""The ways to colour a map. Each assigns the dots to a few classes, which a legend lists."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from engine.arrays import Ids, Indices, even_sample
from engine.atlas import Atlas, Sheet, cell_of
from engine.knowledge import UNKNOWN
from engine.library import Track
from engine.query import centroid_of, unit_vector
from explorer.theme import Theme

if TYPE_CHECKING:
    from engine.songs import SongMap

LENGTH_EDGES = (10, 15, 25, 50, 100, 250)
_DECADES = range(1970, 2030, 10)
_TEMPO_EDGES = (90, 105, 120, 130, 150)
_DIVERSITIES = ("Most focused", "Focused", "Middling", "Varied", "Most varied")
_CLOSEST_PERCENTS = (30, 10, 3, 1)


@dataclass(frozen=True)
class Colouring:
    codes: Indices
    """For each dot of the sheet, an index into `labels` and `colours`."""
    labels: list[str]
    colours: list[str]

    def legend(self) -> list[tuple[int, str, str, int]]:
        """The code, label, colour and size of each class that has dots."""
        sizes = np.bincount(self.codes, minlength=len(self.labels)).tolist()
        classes = zip(range(len(sizes)), self.labels, self.colours, sizes, strict=True)
        return [each for each in classes if each[3]]


def colouring(
    kind: str, atlas: Atlas, sheet: Sheet, theme: Theme, reference_ids: Ids | None = None
) -> Colouring:
    """`kind` is a key of `COLOURINGS`. "similarity" is the cosine to `reference_ids`' centroid."""
    if kind == "region":
        return _by_region(sheet, theme)
    traits, rows = atlas.traits, atlas.rows_on(sheet)
    match kind:
        case "genre":
            colours = genre_colours(atlas, theme)
            return _categorical(traits.genre[rows], atlas.genres, colours, theme)
        case "source":
            sources = sorted(atlas.library.sources(), key=lambda source: -source.playlists)
            names = [""] * (max(source.id for source in sources) + 1)
            for source in sources:
                # Two folders may each hold a Liked.csv.
                names[source.id] = source.name + f" ({source.id})" * (source.name in names)
            largest = zip((names[s.id] for s in sources), theme.categories.split(), strict=False)
            return _categorical(traits.source[rows], names, dict(largest), theme)
        case "length":
            return _binned(
                traits.length[rows], LENGTH_EDGES, range_labels(LENGTH_EDGES, "tracks"), theme
            )
        case "era":
            return _by_era(traits.year[rows], theme)
        case "tempo":
            return _by_tempo(traits.tempo[rows], theme)
        case "diversity":
            values = traits.diversity[rows]
            return _binned(values, _percentiles(values, (20, 40, 60, 80)), _DIVERSITIES, theme)
    if (
        reference_ids is None
        or not (centre := unit_vector(centroid_of(atlas, reference_ids))).any()
    ):
        return Colouring(
            np.zeros(len(sheet.ids), np.uint8), ["Pick or select playlists"], [theme.other]
        )
    cosines = atlas.model.similarities(centre)[rows]
    edges = _percentiles(cosines, [100 - percent for percent in _CLOSEST_PERCENTS])
    return _binned(
        cosines, edges, ["The rest", *(f"Closest {s}%" for s in _CLOSEST_PERCENTS)], theme
    )


def song_colouring(kind: str, found: "SongMap", theme: Theme) -> Colouring:
    """`kind` is "region", "genre", "era" or "tempo". With no year, the artist's decade counts."""
    dots = found.dots
    match kind:
        case "genre":
            genres = dots["broad_genre"].fill_null(UNKNOWN).to_numpy()
            names, codes = np.unique(genres.astype(str), return_inverse=True)
            commonest = [name for name, _ in Counter(genres).most_common() if name != UNKNOWN]
            colours = dict(zip(commonest, theme.categories.split(), strict=False))
            return _categorical(codes, names.tolist(), colours | {UNKNOWN: theme.unknown}, theme)
        case "era":
            return _by_era(dots["year"].fill_null(dots["decade"]).to_numpy(), theme)
        case "tempo":
            return _by_tempo(dots["tempo"].to_numpy(), theme)
    return _by_region(found.sheet, theme)


def part_colouring(
    found: "SongMap", parts: Sequence[tuple[str, Sequence[Track]]], theme: Theme
) -> Colouring:
    """A class for each part of a split, in order, and a last one for songs that are in none."""
    palette, parts = theme.categories.split(), parts[:255]
    codes = np.full(len(found.dots), len(parts), np.uint8)
    for code, (_, tracks) in enumerate(parts):
        codes[found.dots_of(found.holding(tracks))] = code
    colours = [palette[code % len(palette)] for code in range(len(parts))]
    return Colouring(codes, [*(name for name, _ in parts), "Left out"], [*colours, theme.unknown])


def range_labels(edges: Sequence[int], unit: str) -> list[str]:
    """A label for each bin that `edges` define."""
    between = (f"{low}–{high - 1}" for low, high in pairwise(edges))
    return [f"Under {edges[0]} {unit}", *between, f"{edges[-1]} or more"]


def region_colours(sheet: Sheet, theme: Theme) -> list[str]:
    """A colour for each region. A top-level region takes the colour whose nearest use is furthest
    away, and its subregions share it.
    """
    palette, regions = theme.categories.split(), sheet.regions
    broad = sheet.borders.cells[0, ::8, ::8]
    distances, chosen = np.full((len(palette), *broad.shape), np.inf), []
    for number in range(sum(region.level == 0 for region in regions)):
        mask = broad == number
        chosen.append(int(distances.min(axis=(1, 2), where=mask, initial=np.inf).argmax()))
        distances[chosen[-1]] = np.minimum(distances[chosen[-1]], distance_transform_edt(~mask))
    xy = np.array([(region.x, region.y) for region in regions], np.float32)
    parents = sheet.borders.cells[0].ravel()[cell_of(xy)].tolist()
    return [palette[chosen[n if r.level == 0 else parents[n]]] for n, r in enumerate(regions)]


def genre_colours(
    atlas: Atlas, theme: Theme, genres: Sequence[str] | None = None
) -> dict[str, str]:
    """The library's twelve commonest genres have fixed colours.

    If only some `genres` are shown, a rarer one among them borrows the colour of one that is not.
    """
    palette = theme.categories.split()
    colours = dict(zip(_genres_by_frequency(atlas), palette, strict=False))
    if genres is not None:
        shown = [genre for genre in genres if genre != UNKNOWN][: len(palette)]
        colours = {genre: colours[genre] for genre in shown if genre in colours}
        spare = (colour for colour in palette if colour not in colours.values())
        colours |= dict(
            zip([genre for genre in shown if genre not in colours], spare, strict=False)
        )
    return colours | {UNKNOWN: theme.unknown}


@lru_cache(maxsize=1)
def _genres_by_frequency(atlas: Atlas) -> list[str]:
    counts = np.bincount(atlas.traits.genre, minlength=len(atlas.genres))[:-1]
    return [atlas.genres[genre] for genre in np.argsort(-counts, stable=True)]


def _by_region(sheet: Sheet, theme: Theme) -> Colouring:
    broad = [region.name for region in sheet.regions if region.level == 0]
    return Colouring(sheet.region_of_each(), broad, region_colours(sheet, theme)[: len(broad)])


def _by_era(years: NDArray[np.number], theme: Theme) -> Colouring:
    labels = [f"Before {_DECADES[0]}", *(f"{decade}s" for decade in _DECADES)]
    return _binned(years, _DECADES, labels, theme)


def _by_tempo(tempos: NDArray[np.number], theme: Theme) -> Colouring:
    return _binned(tempos, _TEMPO_EDGES, range_labels(_TEMPO_EDGES, "BPM"), theme)


def _categorical(
    codes: Indices, names: Sequence[str], colours: dict[str, str], theme: Theme
) -> Colouring:
    """Names with no colour become "Other"."""
    labels = [*(name for name in colours if name != UNKNOWN), "Other", UNKNOWN]
    label_indices = np.array(
        [labels.index(name if name in colours else "Other") for name in names], np.uint8
    )
    return Colouring(
        label_indices.take(codes), labels, [colours.get(name, theme.other) for name in labels]
    )


def _binned(
    values: NDArray[np.number], edges: Sequence[float], labels: Sequence[str], theme: Theme
) -> Colouring:
    """Colours the bins between `edges` along the theme's ramp. NaN is unknown."""
    codes = np.isnan(values).view(np.uint8) * np.uint8(len(labels))
    for edge in edges:
        codes += values >= edge
    ramp = np.array([list(bytes.fromhex(colour[1:])) for colour in theme.ramp.split()])
    steps = np.linspace(0, len(ramp) - 1, len(labels))
    mixed = np.transpose([np.interp(steps, range(len(ramp)), channel) for channel in ramp.T])
    colours = [f"#{colour.tobytes().hex()}" for colour in mixed.astype(np.uint8)]
    return Colouring(codes, [*labels, UNKNOWN], [*colours, theme.unknown])


def _percentiles(values: NDArray[np.floating], percents: Sequence[float]) -> list[float]:
    sample = values[even_sample(len(values), 50_000)]
    known = sample[~np.isnan(sample)]
    return np.percentile(known if len(known) else [0], percents).tolist()
