"""The thesis's four filters (section 7.1.3). They choose what is trained on, and delete nothing."""

from dataclasses import dataclass

import numpy as np

from engine.features.corpus import Corpus
from engine.settings import Settings


@dataclass(frozen=True)
class Removal:
    step: str
    playlists: int
    entries: int

    def __str__(self) -> str:
        playlists = f"{self.playlists:,} playlist{'s' * (self.playlists != 1)} and "
        entries = f"{self.entries:,} {'entry' if self.entries == 1 else 'entries'}"
        return f"{self.step}: left out {playlists * bool(self.playlists)}{entries}."


def apply_filters(corpus: Corpus, settings: Settings) -> tuple[Corpus, list[Removal]]:
    """The filtered corpus, and what each filter removed. Those that removed nothing are omitted."""
    removals = []

    def step(name: str, left: Corpus) -> None:
        nonlocal corpus
        if len(left) < len(corpus) or len(left.entries) < len(corpus.entries):
            removals.append(
                Removal(name, len(corpus) - len(left), len(corpus.entries) - len(left.entries))
            )
            corpus = left

    if (minimum := settings.min_playlists) > 1:
        tracks, lengths = corpus.track_of[corpus.entries], np.diff(corpus.offsets)
        document_frequency = np.bincount(
            tracks[corpus.first_occurrences()], minlength=corpus.track_of.max(initial=0) + 1
        )
        common = document_frequency[tracks] >= minimum
        step(f"Tracks in fewer than {minimum} playlists", corpus.select_entries(common))
        enough = np.diff(corpus.offsets) >= settings.min_share_left * lengths - 1e-9
        step(
            f"Playlists with under {settings.min_share_left:.0%} left",
            corpus.take(np.flatnonzero(enough)),
        )
    if settings.repeats == "drop":
        step("Repeats", corpus.select_entries(corpus.first_occurrences()))
    lengths = np.diff(corpus.offsets)
    if not (fits := (lengths >= settings.min_length) & (lengths <= settings.max_length)).all():
        step(
            f"Lengths outside {settings.min_length:,} to {settings.max_length:,}",
            corpus.take(np.flatnonzero(fits)),
        )
    return corpus, removals
