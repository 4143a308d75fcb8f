"""Content-based suggestions from the space of songs, which work with no corpus.

A candidate scores by the kernel density of the seed songs around it, and by its artist's
popularity. The seeds are clustered, and the clusters take turns in proportion to their weight
(Sainte-Laguë), so that every part of a taste gets its share.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.arrays import Indices, even_sample, indices_in, to_unit_length
from engine.atlas import Atlas
from engine.compose.diversity import DiversityFilter
from engine.compose.wishes import DEFAULT_ADVENTURE, DEFAULT_WISHES, Suggestion, Wishes, check_count
from engine.errors import PlayscapeError
from engine.knowledge import genre_label
from engine.library import Track, built_in_track, play_counts, tracks_with_files
from engine.songs import Songs, SongSpace, cluster, open_songs, resemblance

_BANDWIDTH = 0.15
"""Of the kernel, as a cosine distance."""
_POPULARITY_WEIGHT = 0.5
"""The log odds of one step of popularity."""
_MAX_PARTS = 8
_MAX_SEEDS, _SEEDS_PER_PART, _SHORTLIST = 600, 4, 400
_MIN_COSINE = 0.4
_LESSER_SONG, _UNRANKED = 0.15, 3
"""The log odds that each place down an artist's best-known songs costs, and other songs' place."""
_REJECTION_WEIGHT = 2.0


def discover(
    atlas: Atlas | SongSpace, count: int = 20, wishes: Wishes = DEFAULT_WISHES
) -> list[Suggestion]:
    """Songs for the person's whole taste, one for each artist, by artists whom they do not have.

    An artist with a song that `library.notes` holds as rejected does not come again. A
    library with no model can give its space of songs in place of the atlas.
    """
    check_count(count)
    space = open_songs(atlas.library, atlas) if isinstance(atlas, Atlas) else atlas
    if not len(space.mine):
        raise PlayscapeError("Discover needs music of your own. Import your playlists first.")
    table, (played, plays) = space.mine.table, play_counts(space.library)
    plays = np.append(plays, 0)[indices_in(played, table["track"].to_numpy())]
    table = table.with_columns(playlists=np.maximum(table["playlists"], np.log2(1 + plays)))
    artists = Songs(table, space.mine.vectors).by_artist()
    weights = np.sqrt(artists.table["playlists"].to_numpy())
    top = np.argsort(-weights, stable=True)[:_MAX_SEEDS]
    rejected = [built_in_track(*names) for names in space.library.notes.rejected()]
    known = pl.concat([artists.table["artist_id"], space.describe(rejected).table["artist_id"]])
    allowed = ~pl.col("artist_id").is_in(known.implode())
    wishes = replace(wishes, per_artist=1, owned=False, new_to_me=True)
    return _suggest(space, artists.take(top), weights[top], count, wishes, allowed=allowed)


def similar_songs(
    space: SongSpace, track: Track, k: int = 20, wishes: Wishes = DEFAULT_WISHES
) -> list[Suggestion]:
    """Best first. Fewer than `k`, or none, if too little is known of the song."""
    check_count(k)
    wishes = replace(wishes, beside=[*wishes.beside, track])
    found = songs_like(space, [[track]], k, wishes)
    song, *others = space.describe([track, *(each.track for each in found)]).table.rows(named=True)
    return [
        each if other["lead"] == song["lead"] else replace(each, reason=resemblance(song, other))
        for each, other in zip(found, others, strict=True)
    ]


def songs_like(
    space: SongSpace,
    playlists: Sequence[Sequence[Track]],
    count: int,
    wishes: Wishes,
    before: Sequence[Track] = (),
) -> list[Suggestion]:
    """Songs that are like those of the playlists and not in them. Each playlist weighs the same."""
    samples = [
        [each[n] for n in even_sample(len(each), _MAX_SEEDS // len(playlists))]
        for each in playlists
    ]
    seeds = space.describe([track for sample in samples for track in sample])
    weights = np.concatenate([np.ones(len(sample)) / max(len(sample), 1) for sample in samples])
    wishes = replace(wishes, passed=[*wishes.passed, *(t for each in playlists for t in each)])
    return _suggest(space, seeds, weights, count, wishes, before=before)


def songs_between(
    space: SongSpace, start: Sequence[Track], end: Sequence[Track], count: int, wishes: Wishes
) -> list[Suggestion]:
    """Songs along the straight line from one playlist's mean vector to the other's."""
    ends = to_unit_length(
        np.stack([space.describe(each).vectors.sum(axis=0) for each in (start, end)])
    )
    targets = to_unit_length(np.linspace(ends[0], ends[1], count, dtype=np.float32))
    candidates, diversity = _candidates(space, wishes), DiversityFilter(wishes, [*end, *start])
    suggestions, bonus = [], _BANDWIDTH * _prior(candidates, wishes)
    for step, target in enumerate(targets):
        cosines = candidates.vectors @ target
        rows = np.argsort(-(cosines + bonus))[: _SHORTLIST + 2 * count]
        rows = rows[cosines[rows] >= _MIN_COSINE]
        if found := diversity.take_first(_tracks(space, candidates, rows)):
            row, way = rows[found[0]], f"{step / max(count - 1, 1):.0%} of the way"
            reason = _with_genre(way, candidates.table["genre"][int(row)])
            suggestions.append(Suggestion(found[1], float(cosines[row]), reason))
    return suggestions


def _suggest(
    space: SongSpace,
    seeds: Songs,
    weights: NDArray[np.floating],
    count: int,
    wishes: Wishes,
    *,
    allowed: pl.Expr | None = None,
    before: Sequence[Track] = (),
) -> list[Suggestion]:
    if wishes.kept:
        kept = space.describe(wishes.kept)
        seeds = Songs(
            pl.concat([seeds.table, kept.table], how="diagonal_relaxed"),
            np.vstack([seeds.vectors, kept.vectors]),
        )
        weights = np.append(weights, np.full(len(kept), 2 * weights.max(initial=1e-9)))
    candidates = _candidates(space, wishes, allowed)
    if not (len(seeds) and len(candidates)):
        return []
    prior = _prior(candidates, wishes, _mainstream(seeds, weights))
    if wishes.rejected:
        near = (candidates.vectors @ space.describe(wishes.rejected).vectors.T).max(axis=1)
        prior = prior - _REJECTION_WEIGHT * np.exp((near - 1) / _BANDWIDTH)
    parts = cluster(seeds.vectors, int(np.clip(len(seeds) // _SEEDS_PER_PART, 1, _MAX_PARTS)))
    members = [np.flatnonzero(parts == part) for part in np.unique(parts)]
    rankings = [
        _ranking(candidates, prior, seeds.take(rows), weights[rows], count) for rows in members
    ]
    queues = [
        list(zip(rows.tolist(), _tracks(space, candidates, rows), strict=True)) for rows in rankings
    ]
    shares, taken = np.array([weights[rows].sum() for rows in members]), np.zeros(len(members))
    diversity, suggestions = DiversityFilter(wishes, before), list[Suggestion]()
    while len(suggestions) < count and shares.any():
        part = int((shares / (2 * taken + 1)).argmax())
        if found := diversity.take_first(track for _, track in queues[part]):
            row, track = queues[part].pop(found[0])
            suggestions.append(_explained(track, candidates.take(np.array([row])), seeds, weights))
            taken[part] += 1
        else:
            shares[part] = 0
    return suggestions


def _candidates(space: SongSpace, wishes: Wishes, allowed: pl.Expr | None = None) -> Songs:
    condition = pl.col("song_id").is_not_null() & (True if allowed is None else allowed)
    if wishes.new_to_me:
        condition &= ~pl.col("is_mine")
    if wishes.owned:
        files = pl.Series(tracks_with_files(space.library))
        condition &= pl.col("track").is_in(files.implode()) if len(files) else pl.col("is_mine")
    return space.catalogue.where(condition)


def _mainstream(seeds: Songs, weights: NDArray[np.floating]) -> float:
    """How much popularity should count: 0 for obscure seeds, up to 1 for well-known ones."""
    popularity = np.average(seeds.table["popularity"].fill_null(1), weights=weights)
    return float(np.interp(popularity, (1, 3), (0, 1)))


def _prior(candidates: Songs, wishes: Wishes, mainstream: float = 1) -> NDArray[np.floating]:
    """Log odds from popularity. The most adventurous wish turns it into a slight handicap."""
    by_playlists = 1 + pl.col("playlists").log1p() / 2
    popularity, rank = (
        candidates.table.select(
            pl.coalesce("popularity", by_playlists.clip(upper_bound=3)),
            pl.col("rank").fill_null(_UNRANKED),
        )
        .to_numpy()
        .T
    )
    familiarity = mainstream - 1.6 * (wishes.adventure - DEFAULT_ADVENTURE)
    return familiarity * _POPULARITY_WEIGHT * popularity - _LESSER_SONG * np.minimum(
        rank, _UNRANKED
    )


def _ranking(
    candidates: Songs,
    prior: NDArray[np.floating],
    seeds: Songs,
    weights: NDArray[np.floating],
    count: int,
) -> Indices:
    """The rows of the best candidates for one part of the seeds."""
    size = _SHORTLIST + 4 * count
    centre = to_unit_length((weights @ seeds.vectors)[None].astype(np.float32))[0]
    rows = np.argsort(-(candidates.vectors @ centre + _BANDWIDTH * prior))[: 4 * size]
    cosines = candidates.vectors[rows] @ seeds.vectors.T
    scores = np.log(np.exp((cosines - 1) / _BANDWIDTH) @ weights) + prior[rows]
    near = cosines.max(axis=1) >= _MIN_COSINE
    return rows[near][np.argsort(-scores[near], stable=True)[: size // 2]]


def _tracks(space: SongSpace, songs: Songs, rows: Indices, batch: int = 50) -> Iterator[Track]:
    for start in range(0, len(rows), batch):
        yield from space.tracks(songs.take(rows[start : start + batch]))


def _explained(
    track: Track, song: Songs, seeds: Songs, weights: NDArray[np.floating]
) -> Suggestion:
    cosines, row = seeds.vectors @ song.vectors[0], song.table.row(0, named=True)
    pull = cosines / _BANDWIDTH + 0.5 * np.log(weights)
    nearest = np.argsort(-pull, stable=True)[:20]
    nearest = nearest[cosines[nearest] >= cosines[nearest[0]] - 0.1]
    artists = seeds.table["lead"][nearest].drop_nulls().unique(maintain_order=True).head(2)
    if row["lead"] in seeds.table["lead"]:
        reason = "More by this artist"
    else:
        reason = f"Like {' and '.join(artists)}" if len(artists) else "Like these songs"
    return Suggestion(track, float(cosines.max().clip(0, 1)), _with_genre(reason, row["genre"]))


def _with_genre(reason: str, genre: str | None) -> str:
    return f"{reason}. {genre_label(genre)}" if genre else reason
