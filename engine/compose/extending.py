"""Automatic playlist continuation: the task of the RecSys Challenge 2018.

The neighbourhood is the playlists with the nearest vectors and those that share the most tracks.
Their tracks are ranked by a linear combination of a few signals.
"""

from dataclasses import replace

import numpy as np

from engine.arrays import Ids, Vectors, indices_in
from engine.atlas import Atlas, TrackArrays
from engine.compose.candidates import Candidates, Neighbourhood, Scores
from engine.compose.diversity import select_diverse
from engine.compose.fallback import space_without_corpus
from engine.compose.making import Voters, suggestions_of
from engine.compose.seeds import Seed, Start
from engine.compose.wishes import DEFAULT_ADVENTURE, DEFAULT_WISHES, Suggestion, Wishes, check_count
from engine.errors import PlayscapeError
from engine.features import FeatureKind, idf
from engine.library import Track
from engine.query import unit_vector
from engine.ragged import row_of_each

WEIGHTS = {
    "near": 0.7, "sharing": 0.12, "popularity": 0.3, "cosine": 1.5,
    "artist": -0.8, "artist_again": 3.7, "artist_lift": 1.0,
}  # fmt: skip
_BY_VECTOR, _BY_OVERLAP, _CANDIDATES = 200, 150, 4000
_MAX_POSTINGS = 60_000
_TEMPERATURE, _MAX_CLIPPED_SHARE = 0.15, 0.15
_NEW_ARTISTS_PER_ADVENTURE = 1.3
_REPEAT_PRIOR = 3
"""The neighbourhood's rate of repeated artists is a prior worth this many of the seed's tracks."""


def extend(
    atlas: Atlas,
    start: Start,
    count: int = 20,
    wishes: Wishes = DEFAULT_WISHES,
    *,
    plain: bool = False,
) -> list[Suggestion]:
    """Suggests tracks for `start`, best first. `plain` skips the rules of diversity."""
    check_count(count)
    given = Seed.of(atlas.library, start)
    seed = replace(given, tracks=given.tracks + TrackArrays.of(wishes.kept))
    if not (len(seed.tracks) or seed.name.strip()):
        raise PlayscapeError("Give a playlist, a track or a title to start from")
    before = given.library_tracks(atlas.library)
    # With nothing new to suggest from its own playlists, a library needs only a song's genre.
    tracks = None if wishes.new_to_me or len(atlas.ids) == 1 else [*before, *wishes.kept]
    if not plain and len(seed.tracks) and (space := space_without_corpus(atlas, tracks)):
        from engine.compose.discovery import songs_like

        return songs_like(space, [before], count, wishes, before)
    if not (
        seed.tracks.document_frequency(atlas.model).any()
        or seed.sample.embeddings(atlas.model).any()
    ):
        return suggestions_of(atlas, Voters.called(atlas, seed), count, wishes, before, plain=plain)

    neighbourhood, weights, candidates, signals = _ranking_signals(atlas, seed, wishes)
    candidates = replace(
        candidates, scores=np.sum([WEIGHTS[name] * signals[name] for name in WEIGHTS], axis=0)
    )
    candidates = candidates.steered(atlas, wishes, seed.tracks).ranked()
    candidates = (
        candidates
        if plain
        else _with_new_artists(
            candidates, seed.tracks, _NEW_ARTISTS_PER_ADVENTURE * wishes.adventure
        )
    )
    candidates, tracks = select_diverse(
        atlas.library, candidates, count, wishes, before, plain=plain
    )
    reasons = _reasons(neighbourhood, weights, candidates, tracks, seed.tracks)
    return list(map(Suggestion, tracks, candidates.shares.tolist(), reasons))


def _ranking_signals(
    atlas: Atlas, seed: Seed, wishes: Wishes
) -> tuple[Neighbourhood, Scores, Candidates, dict[str, Scores]]:
    """The neighbourhood, its playlists' weights, the candidates, and their signals by name."""
    tracks, vector = seed.sample, seed.vector(atlas)
    neighbourhood = Neighbourhood(atlas, _similar_playlists(atlas, tracks, vector, seed.playlist))
    # A higher adventure gives distant neighbours more weight, and near-copies of the seed less.
    boldness = max(wishes.adventure - DEFAULT_ADVENTURE, 0) / (1 - DEFAULT_ADVENTURE)
    cosines = (neighbourhood.vectors @ vector).astype(float)
    cosines = cosines.clip(max=np.quantile(cosines, 1 - _MAX_CLIPPED_SHARE * boldness))
    weights = np.exp(cosines / _TEMPERATURE) * neighbourhood.duplicate_weights**boldness
    near = neighbourhood.votes(weights)
    sharing = (1 - boldness) * neighbourhood.votes(
        neighbourhood.shared_with(tracks) ** 4
        * neighbourhood.duplicate_weights
        / neighbourhood.lengths**0.5
    )
    votes = WEIGHTS["near"] * near + WEIGHTS["sharing"] * sharing
    candidates = neighbourhood.candidates(votes, vector, _CANDIDATES + len(seed.tracks), wishes)
    candidates = candidates[~np.isin(candidates.tracks.ids, seed.tracks.ids)]

    # More by an artist is likely in a playlist that repeats artists, and unlikely in a radio show.
    artists, counts = np.unique(tracks.artists[tracks.artists != 0], return_counts=True)
    held = np.append(counts, 0)[indices_in(artists, candidates.tracks.artists)]
    repeats = counts.sum() - len(artists) + _REPEAT_PRIOR * _repeat_rate(neighbourhood, weights)
    repeat_rate = (repeats / (len(tracks) + _REPEAT_PRIOR)) ** 0.5
    artist_keys = FeatureKind.ARTIST.keys(candidates.tracks.artists)
    base_rate = np.maximum(atlas.model.document_frequencies(artist_keys), 1) / len(
        atlas.model.trained_ids
    )
    return neighbourhood, weights, candidates, {
        "near": near[candidates.columns],
        "sharing": sharing[candidates.columns],
        "popularity": candidates.log_popularity,
        "cosine": candidates.embeddings @ unit_vector(weights @ neighbourhood.vectors),
        "artist": held > 0,
        "artist_again": (held > 0) * repeat_rate,
        "artist_lift": np.log1p(held / len(tracks) / base_rate / 10) * repeat_rate,
    }  # fmt: skip


def _with_new_artists(ranked: Candidates, known: TrackArrays, share: float) -> Candidates:
    """Moves tracks by other artists up, so that they fill `share` of any prefix of the ranking."""
    is_new, ranks = ~ranked.tracks.by_artists_of(known), np.arange(len(ranked.tracks))
    quota_rank = (np.cumsum(is_new) - 0.5) * max(1 - share, 0) / (share + 1e-9)
    return ranked[np.argsort(np.where(is_new, np.minimum(ranks, quota_rank), ranks), stable=True)]


def _similar_playlists(
    atlas: Atlas, tracks: TrackArrays, vector: Vectors, itself: int | None
) -> Ids:
    """The playlists nearest to `vector`, and those with the most idf-weighted tracks in common."""
    found = [atlas.model.near(vector, _BY_VECTOR)]
    document_frequency = tracks.document_frequency(atlas.model)
    weights = idf(document_frequency, len(atlas.ids)) ** 2
    for offsets, ids in tracks.postings(atlas, _MAX_POSTINGS // len(tracks)):
        ids, each = np.unique(ids, return_inverse=True)
        sizes = atlas.model.feature_counts(ids)
        shared = np.bincount(each, weights[row_of_each(offsets)]) / np.sqrt(sizes)
        found.append(ids[np.argsort(-shared, stable=True)[:_BY_OVERLAP]])
    return np.setdiff1d(np.concatenate(found), [itself or 0])


def _repeat_rate(neighbourhood: Neighbourhood, weights: Scores) -> float:
    """The share of the neighbourhood's tracks whose artist came earlier in the same playlist."""
    bags = neighbourhood.bags
    later = (bags.counts - 1.0) * FeatureKind.ARTIST.among(bags.keys)
    shares = (
        np.bincount(row_of_each(bags.offsets), later, len(neighbourhood.ids))
        / neighbourhood.lengths
    )
    return float(shares.clip(max=1) @ weights / (weights.sum() + 1e-30))


def _reasons(
    neighbourhood: Neighbourhood,
    weights: Scores,
    candidates: Candidates,
    tracks: list[Track],
    seed: TrackArrays,
) -> list[str]:
    if not tracks:
        return []
    own = indices_in(neighbourhood.keys, FeatureKind.TRACK.keys(seed.ids))
    partners: list[Track | None] = [None] * len(tracks)
    if len(own := own[own >= 0]):
        seed_columns = neighbourhood.incidence[:, own]
        cooccurrence = (
            neighbourhood.incidence[:, candidates.columns].T * neighbourhood.duplicate_weights
        ) @ seed_columns
        closeness = cooccurrence.toarray() / np.sqrt(neighbourhood.duplicate_weights @ seed_columns)
        best = FeatureKind.numbers(neighbourhood.keys[own[closeness.argmax(axis=1)]])
        best_tracks = neighbourhood.atlas.library.get_tracks(best.astype(np.int32))
        partners = [
            each if near else None
            for each, near in zip(best_tracks, closeness.any(axis=1), strict=True)
        ]

    def reason(track: Track, partner: Track | None, evidence: str) -> str:
        where = f"In {evidence}" if evidence else "Close to this playlist on the map"
        if track.artist_key and track.artist_key in seed.artists:
            return f"More by this artist. {where}"
        return f"Goes with “{partner.label}”. {where}" if partner and evidence else where

    return list(map(reason, tracks, partners, neighbourhood.evidence(candidates.columns, weights)))
