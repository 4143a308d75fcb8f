"""The sample library: simulated playlists over a model-written catalogue of real songs.

A playlist has a theme (a scene, two scenes, a mood, a decade or an artist), samples songs
that fit it, and orders them. No quality figure may come from it.
"""

import tomllib
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats import Collector, ParsedFile, clean_text

NAME = "Sample (simulated)"

SongWeights = NDArray[np.float64]
PlaylistTheme = tuple[str, SongWeights]
"""A name, and a sampling weight for each song of the catalogue."""

_SUFFIXES = (" vol. 2", " II", " mix", " pt. 3", " (updated)", " for Sam", " forever", " again")
_ARTIST_TEMPLATES = ("{} and friends", "{} Radio", "If you like {}", "Mostly {}", "more like {}")
_DECADE_TEMPLATES = ("{}s", "All {}s", "{}s throwbacks", "Best of the {}s", "back to the {}s")
_CROSSOVER_TEMPLATES = ("{} meets {}", "{} & {}", "from {} to {}", "{} + {}")


def generate(count: int = 4000, seed: int = 0) -> ParsedFile:
    simulator = _Simulator(seed)
    names, songs = zip(*(simulator.playlist() for _ in range(count)), strict=True)
    playlist_indices = np.repeat(np.arange(count), [len(each) for each in songs])
    rows = simulator.songs[np.concatenate(songs)].select(
        "artist",
        "title",
        "genre",
        "tempo",
        released="year",
        playlist_id=pl.Series(playlist_indices + 1),
        playlist_name=pl.Series(names)[playlist_indices],
    )
    collector = Collector(NAME)
    collector.add(clean_text(rows.with_row_index("row")))
    return collector.finish()


class _Simulator:
    def __init__(self, seed: int) -> None:
        folder = files("playscape_assets") / "sample"
        config = tomllib.loads((folder / "scenes.toml").read_text("utf-8"))
        self._scenes: dict[str, Any] = config["scenes"]
        self._moods: dict[str, Any] = config["moods"]
        genres = {key: scene["genre"] for key, scene in self._scenes.items()}
        self.songs = pl.read_csv(
            (folder / "catalogue.tsv").read_bytes(), separator="\t", quote_char=None
        ).with_columns(genre=pl.col("scene").replace_strict(genres))

        songs = self.songs
        # The catalogue lists the best-known artists of a scene first, and their hits first.
        rank = pl.int_range(pl.len())
        popularity = (rank.over("scene") + 15) ** -0.7 * (rank.over("scene", "artist") + 1) ** -0.5
        self._popularity = songs.select(popularity).to_series().to_numpy()
        self._artist = songs["artist"].rank("dense").to_numpy()
        self._year, self._tempo = songs["year"].to_numpy(), songs["tempo"].to_numpy()
        self._in_scene = {key: (songs["scene"] == key).to_numpy() for key in self._scenes}
        self._in_mood = {key: songs["moods"].str.contains(key).to_numpy() for key in self._moods}
        self._random = np.random.default_rng(seed)
        self._names: set[str] = set()

    def playlist(self) -> tuple[str, NDArray[np.intp]]:
        random = self._random
        themes: list[Callable[[], PlaylistTheme]] = [
            self._scene, self._scene_in_a_mood, self._crossover, self._mood, self._decade,
            self._artist_radio,
        ]  # fmt: skip
        name, weights = themes[random.choice(6, p=[0.36, 0.17, 0.2, 0.15, 0.02, 0.1])]()
        suffixes = ["", *random.permutation(_SUFFIXES)]
        name = next(
            (name + suffix for suffix in suffixes if name + suffix not in self._names), name
        )
        self._names.add(name)

        taste = random.lognormal(0, 0.8, self._artist.max() + 1)[self._artist]
        probability = (weights + 2e-4) * self._popularity * taste
        length = int(np.clip(random.lognormal(3.15, 0.4), 8, 70))
        return name, self._order(
            random.choice(len(weights), length, False, probability / probability.sum())
        )

    def _order(self, songs: NDArray[np.intp]) -> NDArray[np.intp]:
        """Roughly by year, or with the tempo building up, winding down or peaking midway."""
        arc = self._random.integers(4)
        key, noise = (self._year, 2) if arc == 0 else (self._tempo, 8)
        rising = songs[np.argsort(key[songs] + self._random.normal(0, noise, len(songs)))]
        return (rising, rising, rising[::-1], np.append(rising[::2], rising[1::2][::-1]))[arc]

    def _scene(self) -> PlaylistTheme:
        scene = self._pick(self._scenes)
        return self._pick(self._scenes[scene]["names"]), self._scene_weights(scene)

    def _scene_in_a_mood(self) -> PlaylistTheme:
        scene = self._pick(self._scenes)
        mood = self._mood_of(scene)
        name = f"{self._pick(self._moods[mood]['words'])} {self._scenes[scene]['label']}"
        return name, self._scene_weights(scene, 2) * (0.08 + self._in_mood[mood])

    def _crossover(self) -> PlaylistTheme:
        first = self._pick(self._scenes)
        second = self._pick(self._scenes[first]["near"])
        name = self._pick(_CROSSOVER_TEMPLATES).format(
            *(self._scenes[s]["label"] for s in (first, second))
        )
        share = self._random.uniform(0.3, 0.7)
        return name, share * self._scene_weights(first) + (1 - share) * self._scene_weights(second)

    def _mood(self) -> PlaylistTheme:
        scene = self._pick(self._scenes)
        mood = self._mood_of(scene)
        weights = self._in_mood[mood] * (0.04 + self._scene_weights(scene, 4))
        return self._pick(self._moods[mood]["names"]), weights

    def _decade(self) -> PlaylistTheme:
        decade = int(self._random.choice(range(1960, 2020, 10)))
        popular = self._in_mood["singalong"] | self._in_mood["party"]
        name = self._pick(_DECADE_TEMPLATES).format(
            f"{decade % 100:02}" if decade < 2000 else decade
        )
        return name, (self._year // 10 * 10 == decade) * (0.1 + popular)

    def _artist_radio(self) -> PlaylistTheme:
        song = int(self._random.integers(len(self.songs)))
        weights = self._scene_weights(self.songs["scene"][song], 2) + 30 * (
            self._artist == self._artist[song]
        )
        return self._pick(_ARTIST_TEMPLATES).format(self.songs["artist"][song]), weights

    def _scene_weights(self, scene: str, neighbour_weight: float = 1) -> SongWeights:
        """1 for a scene's songs, and a small random weight for those of neighbouring scenes."""
        weights: SongWeights = self._in_scene[scene].astype(float)
        for near in self._scenes[scene]["near"]:
            weights += neighbour_weight * self._random.exponential(0.12) * self._in_scene[near]
        return weights

    def _mood_of(self, scene: str) -> str:
        counts = np.array(
            [(in_mood & self._in_scene[scene]).sum() for in_mood in self._in_mood.values()]
        )
        return list(self._moods)[self._random.choice(len(counts), p=counts**2 / (counts**2).sum())]

    def _pick(self, choices: Any) -> str:
        return str(list(choices)[self._random.integers(len(choices))])
