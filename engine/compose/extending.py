"""Suggests tracks for a playlist: the task of the RecSys Challenge 2018.

Two searches gather a crowd: the playlists with the nearest vectors, and those that share the most
tracks. Its tracks are then scored by a weighted sum of a few signals, which `signals_of` names.
"""

from dataclasses import replace

import numpy as np

from engine.arrays import Vectors, indices_in
from engine.atlas.atlas import Atlas
from engine.atlas.tracks import Ids, TrackArrays
from engine.compose.candidates import Candidates, Neighbourhood, Scores
from engine.compose.diversity import chosen
from engine.compose.making import Voters, suggestions_of
from engine.compose.seeds import Seed, Start
from engine.compose.wishes import USUAL, USUAL_ADVENTURE, Suggestion, Wishes, check_count
from engine.errors import PlayscapeError
from engine.features.bags import FeatureKind, idf
from engine.library.records import Track
from engine.query.text_search import direction
from engine.ragged import row_of_each

WEIGHTS = {
    "near": 0.7, "sharing": 0.12, "fame": 0.3, "cosine": 1.5,
    "artist": -0.8, "artist_again": 3.7, "artist_lift": 1.0,
}  # fmt: skip
_NEAR, _SHARING, _CANDIDATES = 200, 150, 4000
_MAX_HOLDERS = 60_000
_TEMPERATURE, _EDGE = 0.15, 0.15
_NEW = 1.3
_HABIT = 3
"""The crowd's habit of repeating artists counts for as much as this many of the seed's tracks."""


def extend(
    atlas: Atlas, start: Start, count: int = 20, wishes: Wishes = USUAL, *, plain: bool = False
) -> list[Suggestion]:
    """Best first, as far as the rules of variety allow. A `plain` ranking has no such rules."""
    check_count(count)
    given = Seed.of(atlas.library, start)
    seed = replace(given, tracks=given.tracks + TrackArrays.of(wishes.kept))
    if not (len(seed.tracks) or seed.name.strip()):
        raise PlayscapeError("Give a playlist, a track or a title to start from")
    before = given.spelt(atlas.library)
    if not (
        seed.tracks.document_frequency(atlas.model).any() or seed.heeded.learnt(atlas.model).any()
    ):
        return suggestions_of(atlas, Voters.called(atlas, seed), count, wishes, before, plain=plain)

    neighbourhood, weights, candidates, signals = signals_of(atlas, seed, wishes)
    candidates = replace(
        candidates, scores=np.sum([WEIGHTS[name] * signals[name] for name in WEIGHTS], axis=0)
    )
    candidates = candidates.steered(atlas, wishes, seed.tracks).ranked()
    candidates = (
        candidates if plain else _with_new_artists(candidates, seed.tracks, _NEW * wishes.adventure)
    )
    candidates, tracks = chosen(atlas.library, candidates, count, wishes, before, plain=plain)
    reasons = _reasons(neighbourhood, weights, candidates, tracks, seed.tracks)
    return list(map(Suggestion, tracks, candidates.shares.tolist(), reasons))


def signals_of(
    atlas: Atlas, seed: Seed, wishes: Wishes
) -> tuple[Neighbourhood, Scores, Candidates, dict[str, Scores]]:
    """The crowd, each member's weight, the candidates, and what speaks for each of those."""
    tracks, vector = seed.heeded, seed.vector(atlas)
    neighbourhood = Neighbourhood(atlas, _like(atlas, tracks, vector, seed.playlist))
    # Adventure hears more from the edge of the crowd, and less from near-copies of the seed.
    far = max(wishes.adventure - USUAL_ADVENTURE, 0) / (1 - USUAL_ADVENTURE)
    cosines = (neighbourhood.vectors @ vector).astype(float)
    cosines = cosines.clip(max=np.quantile(cosines, 1 - _EDGE * far))
    weights = np.exp(cosines / _TEMPERATURE) * neighbourhood.duplicate_weights**far
    near = neighbourhood.votes(weights)
    sharing = (1 - far) * neighbourhood.votes(
        neighbourhood.shared_with(tracks) ** 4
        * neighbourhood.duplicate_weights
        / neighbourhood.lengths**0.5
    )
    votes = WEIGHTS["near"] * near + WEIGHTS["sharing"] * sharing
    candidates = neighbourhood.candidates(
        votes, vector, _CANDIDATES + len(seed.tracks), wishes.owned
    )
    candidates = candidates[~np.isin(candidates.tracks.ids, seed.tracks.ids)]

    # More by an artist is likely in a playlist that repeats artists, and unlikely in a radio show.
    artists, counts = np.unique(tracks.artists[tracks.artists != 0], return_counts=True)
    held = np.append(counts, 0)[indices_in(artists, candidates.tracks.artists)]
    repeats = counts.sum() - len(artists) + _HABIT * _habit(neighbourhood, weights)
    again = (repeats / (len(tracks) + _HABIT)) ** 0.5
    artist_keys = FeatureKind.ARTIST.keys(candidates.tracks.artists)
    usual = np.maximum(atlas.model.document_frequencies(artist_keys), 1) / len(
        atlas.model.trained_ids
    )
    return neighbourhood, weights, candidates, {
        "near": near[candidates.columns],
        "sharing": sharing[candidates.columns],
        "fame": candidates.log_popularity,
        "cosine": candidates.learnt @ direction(weights @ neighbourhood.vectors),
        "artist": held > 0,
        "artist_again": (held > 0) * again,
        "artist_lift": np.log1p(held / len(tracks) / usual / 10) * again,
    }  # fmt: skip


def _with_new_artists(ranked: Candidates, known: TrackArrays, share: float) -> Candidates:
    """More by the same artists is the safest guess, and the dullest. Others get their share."""
    is_new, ranks = ~ranked.tracks.by_artists_of(known), np.arange(len(ranked.tracks))
    due = (np.cumsum(is_new) - 0.5) * max(1 - share, 0) / (share + 1e-9)
    return ranked[np.argsort(np.where(is_new, np.minimum(ranks, due), ranks), stable=True)]


def _like(atlas: Atlas, tracks: TrackArrays, vector: Vectors, itself: int | None) -> Ids:
    found = [atlas.model.near(vector, _NEAR)]
    document_frequency = tracks.document_frequency(atlas.model)
    weights = idf(document_frequency, len(atlas.ids)) ** 2
    for offsets, ids in tracks.postings(atlas, _MAX_HOLDERS // len(tracks)):
        ids, each = np.unique(ids, return_inverse=True)
        sizes = atlas.model.feature_counts(ids)
        shared = np.bincount(each, weights[row_of_each(offsets)]) / np.sqrt(sizes)
        found.append(ids[np.argsort(-shared, stable=True)[:_SHARING]])
    return np.setdiff1d(np.concatenate(found), [itself or 0])


def _habit(neighbourhood: Neighbourhood, weights: Scores) -> float:
    """The share of the crowd's tracks that are not their artist's first in their playlist."""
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
        theirs = neighbourhood.holds[:, own]
        together = (
            neighbourhood.holds[:, candidates.columns].T * neighbourhood.duplicate_weights
        ) @ theirs
        closeness = together.toarray() / np.sqrt(neighbourhood.duplicate_weights @ theirs)
        best = FeatureKind.numbers(neighbourhood.keys[own[closeness.argmax(axis=1)]])
        spelt = neighbourhood.atlas.library.get_tracks(best.astype(np.int32))
        partners = [
            each if near else None for each, near in zip(spelt, closeness.any(axis=1), strict=True)
        ]

    def reason(track: Track, partner: Track | None, evidence: str) -> str:
        where = f"In {evidence}" if evidence else "Close to this playlist on the map"
        if track.artist_key and track.artist_key in seed.artists:
            return f"More by this artist. {where}"
        return f"Goes with “{partner.label}”. {where}" if partner and evidence else where

    return list(map(reason, tracks, partners, neighbourhood.evidence(candidates.columns, weights)))
