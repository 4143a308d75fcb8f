"""Says what a playlist holds, and why two playlists are neighbours."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.arrays import even_sample, indices_in
from engine.features import words_of
from engine.knowledge import FINE_GENRES, GENRES, genre_label
from engine.library import Library, Playlist, Track, id_of
from engine.ragged import binary_matrix, offsets_of

_GENRE_SAMPLE = 50
_MIN_GENRE_SHARE = 0.08


@dataclass(frozen=True)
class Reason:
    tracks: list[Track]
    artists: list[str]
    """Ordered by the product of their track counts in the two playlists."""
    words: list[str]
    """Words that are in both names."""
    by_sound: bool
    """Whether analysed tracks of both have audio tags in common."""
    genres: list[str] = field(default_factory=list)
    """If they share no track or artist: the genres that both have much of, the most first."""

    def __str__(self) -> str:
        counts = [
            f"{len(shared):,} {noun}{'s' * (len(shared) > 1)}"
            for shared, noun in ((self.tracks, "track"), (self.artists, "artist"))
            if shared
        ]
        if counts:
            examples = f": {', '.join(self.artists[:3])}" if self.artists else ""
            return f"Shares {' and '.join(counts)}{examples}"
        if self.words:
            return f"Both names have “{'”, “'.join(self.words)}”"
        if self.genres:
            return f"No artist in common, but both have {' and '.join(self.genres[:2])}"
        if self.by_sound:
            return "Nothing shared, but some of their tracks sound alike"
        return "Nothing shared, but other playlists mix their music"


def explain(library: Library, playlist: Playlist, others: Sequence[Playlist]) -> list[Reason]:
    """What `playlist` has in common with each of the others."""
    tracks = library.tracks(playlist)
    own_tracks = {track.id: track for track in reversed(tracks) if track.id}
    own_artists, names = _count_artists(tracks)
    own_words, own_tags = words_of(playlist.name), _audio_tags(library, list(own_tracks))

    reasons = []
    for other in others:
        track_ids, artist_keys = library.identities(id_of(other))
        counts = Counter(artist_keys)
        shared = sorted(own_artists.keys() & counts, key=lambda a: (-own_artists[a] * counts[a], a))
        reasons.append(
            Reason(
                [own_tracks[id] for id in dict.fromkeys(track_ids) if id in own_tracks],
                [names[key] for key in shared],
                [word for word in words_of(other.name) if word in own_words],
                not own_tags.isdisjoint(_audio_tags(library, track_ids)),
            )
        )
    apart = [place for place, reason in enumerate(reasons) if not (reason.tracks or reason.artists)]
    in_common = _shared_genres(library, playlist, [others[place] for place in apart])
    for place, genres in zip(apart, in_common, strict=True):
        reasons[place] = replace(reasons[place], genres=genres)
    return reasons


def _shared_genres(library: Library, playlist: Playlist, others: list[Playlist]) -> list[list[str]]:
    """For each of the others, the fine genres that it shares, or else the broad ones."""
    if not others:
        return []
    from engine.atlas import genres_of_spellings  # polars is slow to import

    entries = [library.entries(id_of(each)) for each in (playlist, *others)]
    samples = [each[even_sample(len(each), _GENRE_SAMPLE)] for each in entries]
    spellings, column = np.unique(np.concatenate(samples), return_inverse=True)
    genres, lengths = genres_of_spellings(library, spellings), list(map(len, samples))
    held = binary_matrix(offsets_of(lengths), column, len(spellings))
    found: list[list[str]] = [[] for _ in others]
    for names, matrix in ((map(genre_label, FINE_GENRES), genres.fine), (GENRES, genres.broad)):
        shares, labels = (held @ matrix).toarray() / np.maximum(lengths, 1)[:, None], list(names)
        for place, both in enumerate(np.minimum(shares[0], shares[1:])):
            best = np.argsort(-both, stable=True)[: np.count_nonzero(both >= _MIN_GENRE_SHARE)]
            found[place] = found[place] or [labels[genre] for genre in best]
    return found


def top_artists(library: Library, playlist: int, count: int = 3) -> list[str]:
    """The most frequent artists. A very long playlist is sampled, since this answers a hover."""
    entries = library.entries(playlist)
    counts, names = _count_artists(library.get_tracks(entries[:: len(entries) // 100 + 1]))
    return [names[key] for key, _ in counts.most_common(count)]


def _audio_tags(library: Library, tracks: Sequence[int]) -> set[int]:
    audio_tags = library.audio_tags
    rows = indices_in(audio_tags.tracks, np.array(tracks, np.int64))
    return set(audio_tags.tags[rows[rows >= 0]].ravel().tolist())


def _count_artists(tracks: Sequence[Track]) -> tuple[Counter[int], dict[int, str]]:
    """Each artist's number of tracks, and shortest spelling: the one without guests."""
    credits = [(track.artist_key, track.artist_label) for track in tracks]
    named = [(key, " ".join(artist.split())) for key, artist in credits if key and artist]
    return Counter(key for key, _ in named), dict(sorted(named, key=lambda pair: -len(pair[1])))
