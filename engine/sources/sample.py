"""The sample library: simulated playlists over a model-written catalogue of real songs.

A playlist starts from an idea (a scene, two scenes, a mood, a decade or an artist), draws songs
that fit it, and orders them. No quality figure may come from it.
"""

import tomllib
from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.formats.collector import Collector, ParsedFile, tidy

NAME = "Sample (simulated)"

Weights = NDArray[np.float64]
Idea = tuple[str, Weights]

_ENDINGS = (" vol. 2", " II", " mix", " pt. 3", " (updated)", " for Sam", " forever", " again")
_OF_AN_ARTIST = ("{} and friends", "{} Radio", "If you like {}", "Mostly {}", "more like {}")
_OF_A_DECADE = ("{}s", "All {}s", "{}s throwbacks", "Best of the {}s", "back to the {}s")
_OF_TWO = ("{} meets {}", "{} & {}", "from {} to {}", "{} + {}")


def generate(count: int = 4000, seed: int = 0) -> ParsedFile:
    curator = _Curator(seed)
    names, songs = zip(*(curator.playlist() for _ in range(count)), strict=True)
    owners = np.repeat(np.arange(count), [len(each) for each in songs])
    rows = curator.songs[np.concatenate(songs)].select(
        "artist",
        "title",
        "genre",
        "tempo",
        released="year",
        playlist_id=pl.Series(owners + 1),
        playlist_name=pl.Series(names)[owners],
    )
    collector = Collector(NAME)
    collector.add(tidy(rows.with_row_index("row")))
    return collector.finish()


class _Curator:
    def __init__(self, seed: int) -> None:
        folder = files("playscape_assets") / "sample"
        described = tomllib.loads((folder / "scenes.toml").read_text("utf-8"))
        self._scenes: dict[str, Any] = described["scenes"]
        self._moods: dict[str, Any] = described["moods"]
        genres = {key: scene["genre"] for key, scene in self._scenes.items()}
        self.songs = pl.read_csv(
            (folder / "catalogue.tsv").read_bytes(), separator="\t", quote_char=None
        ).with_columns(genre=pl.col("scene").replace_strict(genres))

        songs = self.songs
        # The catalogue lists the best-known artists of a scene first, and their hits first.
        place = pl.int_range(pl.len())
        log_popularity = (place.over("scene") + 15) ** -0.7 * (
            place.over("scene", "artist") + 1
        ) ** -0.5
        self._fame = songs.select(log_popularity).to_series().to_numpy()
        self._artist = songs["artist"].rank("dense").to_numpy()
        self._year, self._tempo = songs["year"].to_numpy(), songs["tempo"].to_numpy()
        self._in_scene = {key: (songs["scene"] == key).to_numpy() for key in self._scenes}
        self._in_mood = {key: songs["moods"].str.contains(key).to_numpy() for key in self._moods}
        self._random = np.random.default_rng(seed)
        self._names: set[str] = set()

    def playlist(self) -> tuple[str, NDArray[np.intp]]:
        random = self._random
        ideas: list[Callable[[], Idea]] = [
            self._scene, self._scene_in_a_mood, self._crossover, self._mood, self._decade,
            self._artist_radio,
        ]  # fmt: skip
        name, fit = ideas[random.choice(6, p=[0.36, 0.17, 0.2, 0.15, 0.02, 0.1])]()
        endings = ["", *random.permutation(_ENDINGS)]
        name = next((name + end for end in endings if name + end not in self._names), name)
        self._names.add(name)

        taste = random.lognormal(0, 0.8, self._artist.max() + 1)[self._artist]
        chance = (fit + 2e-4) * self._fame * taste
        length = int(np.clip(random.lognormal(3.15, 0.4), 8, 70))
        return name, self._ordered(random.choice(len(fit), length, False, chance / chance.sum()))

    def _ordered(self, songs: NDArray[np.intp]) -> NDArray[np.intp]:
        """Roughly by year, or with the tempo building up, winding down or peaking midway."""
        arc = self._random.integers(4)
        key, blur = (self._year, 2) if arc == 0 else (self._tempo, 8)
        rising = songs[np.argsort(key[songs] + self._random.normal(0, blur, len(songs)))]
        return (rising, rising, rising[::-1], np.append(rising[::2], rising[1::2][::-1]))[arc]

    def _scene(self) -> Idea:
        scene = self._pick(self._scenes)
        return self._pick(self._scenes[scene]["names"]), self._around(scene)

    def _scene_in_a_mood(self) -> Idea:
        scene = self._pick(self._scenes)
        mood = self._mood_of(scene)
        name = f"{self._pick(self._moods[mood]['words'])} {self._scenes[scene]['label']}"
        return name, self._around(scene, 2) * (0.08 + self._in_mood[mood])

    def _crossover(self) -> Idea:
        first = self._pick(self._scenes)
        second = self._pick(self._scenes[first]["near"])
        name = self._pick(_OF_TWO).format(*(self._scenes[s]["label"] for s in (first, second)))
        share = self._random.uniform(0.3, 0.7)
        return name, share * self._around(first) + (1 - share) * self._around(second)

    def _mood(self) -> Idea:
        scene = self._pick(self._scenes)
        mood = self._mood_of(scene)
        fit = self._in_mood[mood] * (0.04 + self._around(scene, 4))
        return self._pick(self._moods[mood]["names"]), fit

    def _decade(self) -> Idea:
        decade = int(self._random.choice(range(1960, 2020, 10)))
        popular = self._in_mood["singalong"] | self._in_mood["party"]
        name = self._pick(_OF_A_DECADE).format(f"{decade % 100:02}" if decade < 2000 else decade)
        return name, (self._year // 10 * 10 == decade) * (0.1 + popular)

    def _artist_radio(self) -> Idea:
        song = int(self._random.integers(len(self.songs)))
        fit = self._around(self.songs["scene"][song], 2) + 30 * (self._artist == self._artist[song])
        return self._pick(_OF_AN_ARTIST).format(self.songs["artist"][song]), fit

    def _around(self, scene: str, openness: float = 1) -> Weights:
        """A scene's songs, and some from the scenes near it."""
        fit: Weights = self._in_scene[scene].astype(float)
        for near in self._scenes[scene]["near"]:
            fit += openness * self._random.exponential(0.12) * self._in_scene[near]
        return fit

    def _mood_of(self, scene: str) -> str:
        counts = np.array([(held & self._in_scene[scene]).sum() for held in self._in_mood.values()])
        return list(self._moods)[self._random.choice(len(counts), p=counts**2 / (counts**2).sum())]

    def _pick(self, choices: Any) -> str:
        return str(list(choices)[self._random.integers(len(choices))])
