"""Shows a person the clusters of tracks, and takes their corrections."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.atlas.atlas import Atlas
from engine.errors import PlayscapeError
from engine.knowledge import GENRE_SETS, GENRES, UNKNOWN
from engine.library import Track


@dataclass(frozen=True)
class Cluster:
    number: int
    tracks: int
    artists: list[str]
    """Those of its most played tracks."""
    votes: dict[str, float]
    """The leading genres in its tags and its playlists' names, as shares."""
    suggested: str
    corrected: str | None

    @property
    def genre(self) -> str:
        return self.corrected or self.suggested


def clusters_of(atlas: Atlas) -> list[Cluster]:
    """Largest first."""
    clusters, facts = atlas.clusters, atlas.facts[0]
    sizes = np.bincount(facts.cluster_of + 1, minlength=len(clusters.centres) + 1)[1:]
    found = []
    for number in np.argsort(-sizes, stable=True)[: np.count_nonzero(sizes)].tolist():
        votes, corrected = clusters.votes[number], clusters.corrected[number]
        artists = dict.fromkeys(
            track.artist_label or track.label for track in cluster_examples(atlas, number, 12)
        )
        leading = [genre for genre in np.argsort(-votes)[:3] if votes[genre] >= 0.1]
        found.append(
            Cluster(
                number,
                int(sizes[number]),
                list(artists)[:5],
                {GENRES[genre]: float(votes[genre]) for genre in leading},
                atlas.genres[clusters.suggested[number]],
                atlas.genres[corrected] if corrected >= 0 else None,
            )
        )
    return found


def cluster_examples(atlas: Atlas, cluster: int, most: int = 50) -> list[Track]:
    """A cluster's most played tracks."""
    spellings = atlas.clusters.examples[cluster, :most]
    return atlas.library.get_tracks(spellings[spellings > 0])


def correct_genres(
    atlas: Atlas, genres: Mapping[int, str | None], genre_set: str | None = None
) -> None:
    """Gives clusters a genre, or with None their suggestion back. It shows in the next atlas."""
    genre_set = genre_set or atlas.library.notes.genre_set
    if genre_set not in GENRE_SETS:
        raise PlayscapeError(f"The genre set must be one of {', '.join(GENRE_SETS)}")
    known = {name.casefold(): name for name in (*GENRES, UNKNOWN)}
    clusters: dict[str | None, list[int]] = {}
    for cluster, genre in genres.items():
        if not 0 <= cluster < len(atlas.clusters.centres):
            raise PlayscapeError(f"There is no cluster {cluster}")
        if genre is not None and genre.casefold() not in known:
            raise PlayscapeError(f"{genre!r} is not one of {', '.join(known.values())}")
        clusters.setdefault(genre and known[genre.casefold()], []).append(cluster)
    spellings = {
        genre: np.concatenate([f.spelling_ids[np.isin(f.cluster_of, held)] for f in atlas.facts])
        for genre, held in clusters.items()
    }
    atlas.library.notes.correct_genres(genre_set, spellings)
