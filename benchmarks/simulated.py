"""Writes a simulated corpus with planted scenes, as a CSV long table.

At 750,000 playlists it has the size of the thesis's corpus: about 2.5 million tracks and 62 million
entries, with lengths from 10 to 5,000, a median of 45 and a mean of 83. Every track has a year and
a tempo, and half of the artists have a genre.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.knowledge.broad_genres import GENRES

_GENRES, _SCENES_IN_GENRE, _TRACKS_OF_ARTIST = 40, 30, 8
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]


def write(file: Path, playlists: int, seed: int = 0) -> None:
    random = np.random.default_rng(seed)
    scenes = _GENRES * _SCENES_IN_GENRE
    in_scene = max(50, round(playlists * 3.8 / scenes))

    def zipf(count: int, size: int, offset: float) -> NDArray[np.int64]:
        ranks = offset * (1 + count / offset) ** random.random(size) - offset
        return np.minimum(ranks, count - 1).astype(np.int64)

    with file.open("wb") as stream:
        for first in range(0, playlists, 20_000):
            count = min(20_000, playlists - first)
            lengths = np.clip(random.lognormal(np.log(45), 1.1, count), 10, 5000).astype(int)
            home = zipf(_GENRES, count, 8) * _SCENES_IN_GENRE + zipf(_SCENES_IN_GENRE, count, 4)
            second = (home + random.integers(-45, 45, count)) % scenes
            owner = np.repeat(np.arange(count), lengths)
            size, draw = len(owner), random.random(len(owner))
            mixed = (0.4 * random.random(count))[owner]
            scene = np.where(draw < mixed, second[owner], home[owner])
            sibling = scene - scene % _SCENES_IN_GENRE + zipf(_SCENES_IN_GENRE, size, 4)
            scene = np.where(draw > 0.75, sibling, scene)
            scene = np.where(draw > 0.92, random.integers(scenes, size=size), scene)
            track = scene * in_scene + zipf(in_scene, size, 1)
            rows = pl.DataFrame(
                {"owner": owner + first, "home": home[owner], "track": track, "scene": scene}
            )
            _as_text(rows).write_csv(stream, include_header=first == 0)


def _as_text(rows: pl.DataFrame) -> pl.DataFrame:
    owner, home, track = pl.col("owner"), pl.col("home"), pl.col("track")
    artist, genres = track // _TRACKS_OF_ARTIST, pl.lit(pl.Series(GENRES))
    name = [_word(home // _SCENES_IN_GENRE + 900, 2), _word(home, 3), _word(owner * 7919 % 4900, 2)]
    return rows.select(
        playlist_id=owner,
        playlist_name=pl.concat_str(name, separator=" "),
        position=pl.int_range(pl.len()).over(owner),
        track_id="T" + track.cast(pl.String).str.zfill(21),
        artist=_word(artist, 4).str.to_titlecase(),
        title="Song of " + _word(track, 4),
        genre=pl.when(artist % 2 == 0).then(
            genres.gather(pl.col("scene") // _SCENES_IN_GENRE % len(GENRES))
        ),
        year=1960 + (pl.col("scene") * 7 + artist % 9) % 65,
        tempo=70 + track * 37 % 100,
    )


def _word(number: pl.Expr, syllables: int) -> pl.Expr:
    base, table = len(_SYLLABLES), pl.lit(pl.Series(_SYLLABLES))
    return pl.concat_str(table.gather(number // base**i % base) for i in range(syllables))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--playlists", type=int, default=750_000)
    arguments = parser.parse_args()
    write(arguments.file, arguments.playlists)
