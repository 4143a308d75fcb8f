"""Says what a playlist holds, and why two playlists are neighbours."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import indices_in
from engine.features import words_of
from engine.library import Library, Playlist, Track, id_of


@dataclass(frozen=True)
class Reason:
    tracks: list[Track]
    artists: list[str]
    """Ordered by the product of their track counts in the two playlists."""
    words: list[str]
    """Words that are in both names."""
    by_sound: bool
    """Whether analysed tracks of both have audio tags in common."""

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
    return reasons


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
