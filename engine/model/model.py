"""An open model: where each playlist lies, and which are its neighbours."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from engine import checksums
from engine.arrays import Ids, Indices, Mask, Points, Vectors, indices_in, open_record, save_record
from engine.encoders import GenreEncoder, registry
from engine.errors import PlayscapeError
from engine.features import BagRows, Corpus, FeatureKind, Keys, idf
from engine.library import Library, Playlist, changes, id_of
from engine.model import folders, newcomers
from engine.model.index import Index
from engine.model.ranking import NeighbourScores, rank_neighbours
from engine.model.segment import IndexSegment
from engine.settings import Settings

_MAX_NEWCOMER_SHARE = 0.25
_MAX_CHECKSUM_ON_OPEN = 100 << 20
"""Bytes. A larger model that has no checksums gets them in `warm_up`, and not as it opens."""


@dataclass(frozen=True)
class Neighbour:
    playlist: Playlist
    score: float
    """From 0 to 1, which is a playlist with the same tracks and name."""


def open_model(library: Library, model: int | None = None, *, follow: bool = True) -> "Model":
    """The current model, or the one with this id.

    It follows the library: playlists added later are placed as soon as anything is asked of it.
    That can take long, so a window passes `follow=False` and leaves it to a job.
    """
    if model is None and (model := folders.current(library)) is None:
        raise PlayscapeError("This library has no model yet. Train one first.")
    return Model(
        library, folders.read_info(library, model), folders.folder_of(library, model), follow
    )


class Model:
    """An encoder, with the vectors, map positions and neighbours of a library's playlists."""

    def __init__(
        self, library: Library, info: folders.ModelInfo, folder: Path, follow: bool
    ) -> None:
        if library.next_revision <= info.revision:
            raise PlayscapeError(f"Model {info.id} is from another library. Train again.")
        self.library, self.info, self.folder, self._follow = library, info, folder, follow
        with folders.reading(info.id):
            self._trained = _open_segment(_latest(folder, "trained") or folder / "trained")
            checksums.verify(folder / "encoder")
            self.encoder = registry.encoder_module(info.settings.encoder).load(folder / "encoder")
        self._segments, self.revision = [self._trained], info.revision
        self._damaged: Path | None = None
        if placed := _latest(folder, "newcomers"):
            try:
                if any(placed.iterdir()):
                    self._segments.append(_open_segment(placed))
                self.revision = _revision_of(placed)
            except (OSError, EOFError, ValueError, TypeError):
                self._damaged = placed
        if self.holds_removed:
            self._surviving_mask(self._trained)
        if _latest(folder, "trained") and not changes(library):
            shutil.rmtree(folder / "trained", ignore_errors=True)  # No removal can be undone now.
        with suppress(OSError):
            if not (folder / "encoder" / checksums.FILE_NAME).exists() and (
                sum(file.stat().st_size for file in folder.rglob("*")) < _MAX_CHECKSUM_ON_OPEN
            ):
                self._scrub()

    def frozen(self) -> Self:
        """A copy that no longer follows the library."""
        self._up_to_date()
        clone = copy(self)
        clone._follow = False
        return clone

    def without_newcomers(self) -> Self:
        """A frozen copy with only the playlists of training."""
        clone = copy(self)
        clone._follow, clone._segments, clone.revision = False, [self._trained], self.info.revision
        return clone

    @property
    def is_behind(self) -> bool:
        """Whether the library has playlists that are not placed yet."""
        return self.library.revision != self.revision

    @property
    def is_outgrown(self) -> bool:
        """Whether the library has grown so much that this map would no longer describe it.

        That is also so if it has gained its first audio tags, and the encoder can use those.
        A model of given vectors is never outgrown, since no training could replace it.
        """
        encoder = self.info.settings.encoder
        if not self.is_behind or encoder == registry.GIVEN:
            return False
        lacks_tags = (
            registry.encoder_spec(encoder).uses_audio_tags
            and len(self.library.audio_tags.tracks) > 0
            and not FeatureKind.AUDIO_TAG.among(self._trained.bags.keys).any()
        )
        return lacks_tags or len(self.library) > (1 + _MAX_NEWCOMER_SHARE) * len(self._trained.ids)

    @property
    def holds_removed(self) -> bool:
        """Whether some of its playlists may be gone. It cannot be shown until it has caught up."""
        return self.library.last_removal > self.revision

    @property
    def segments(self) -> list[IndexSegment]:
        """The segment from training, and then any of newcomers. For this package alone."""
        return self._up_to_date()

    @property
    def dimensions(self) -> int:
        return int(self._trained.vectors.shape[1])

    @property
    def trained_ids(self) -> Ids:
        """The playlists that it was trained on and the library still has, in rising order."""
        return self.segments[0].ids

    @property
    def newcomer_ids(self) -> Ids:
        """The playlists that were added or changed after training, in rising order."""
        return self.segments[-1].ids if self.segments[1:] else self.trained_ids[:0]

    @property
    def ids(self) -> Ids:
        """Every playlist of the library, in rising order."""
        return self.merged([segment.ids for segment in self.segments])

    @property
    def xy(self) -> Points:
        """The (playlists, 2) position of each of `ids` on the map."""
        return self.merged([segment.xy for segment in self.segments])

    @property
    def vectors(self) -> Vectors:
        """The vector of each of `ids`. It is all zeros if the model knows nothing in it."""
        return self.merged([segment.vectors for segment in self.segments])

    @property
    def newcomers(self) -> int:
        """How many playlists were added or changed after training."""
        return len(self.newcomer_ids)

    def warm_up(self) -> None:
        """Loads the index and starts the encoder, which a first use would wait for. Thread-safe.

        It then scrubs the model's files, which is too slow to be part of opening it.
        """
        self._trained.index.search(self._trained.vectors[:1], 1)
        if len(track := FeatureKind.numbers(self.encoder.keys[:1])):
            # A fault will show again when the encoder is really needed.
            with suppress(PlayscapeError, OSError):
                self.encoder.encode(Corpus([""], np.arange(2), np.zeros(1, np.int32), track, track))
        self._scrub()

    def _scrub(self) -> None:
        for part in ("encoder", "trained*", "newcomers-*", "atlas-*/*"):
            with suppress(OSError):  # A job may be replacing it.
                for folder in list(self.folder.glob(part)):
                    if folder.is_dir() and any(folder.iterdir()):
                        checksums.scrub(folder)

    def __contains__(self, playlist: int) -> bool:
        is_indexed = any(indices_in(s.ids, np.array([playlist]))[0] >= 0 for s in self.segments)
        return is_indexed and not self.holds_removed

    def neighbours(self, playlist: int | Playlist, k: int = 10) -> list[Neighbour]:
        """Best first. Fewer than `k`, or none, if too few playlists have anything in common."""
        ids = np.array([id_of(playlist)])
        return self._as_neighbours(
            *self._rank(self.bags_of(ids), self.vectors_of(ids)[0], k, int(ids[0]))
        )

    def neighbours_of_file(
        self, path: str | os.PathLike[str], k: int = 10, source: int | None = None
    ) -> list[tuple[Playlist, list[Neighbour]]]:
        """The neighbours of each playlist in a file. The library stays unchanged.

        The file's bare track ids are read as those of the library's `source`, if one is given.
        """
        from engine.library import read_file  # polars and Arrow are slow to import

        return [
            (playlist, self._as_neighbours(*found))
            for playlists, corpus in read_file(self.library, path, source)
            for playlist, found in zip(playlists, self._nearest(corpus, k), strict=True)
        ]

    def encode(self, corpus: Corpus) -> Vectors:
        """A unit vector for each playlist, or zeros if the model knows nothing in it."""
        return newcomers.vectors_of(corpus, self.encoder, self._trained)

    def track_vectors(self) -> tuple[Ids, Vectors]:
        """The rising ids of the library's tracks that the encoder learnt, and their unit vectors.

        Each is encoded as a nameless playlist of that one track, so it compares with `vectors`.
        """
        corpus, keys = self.library.corpus(), self.encoder.keys
        vocabulary = FeatureKind.numbers(keys[FeatureKind.TRACK.among(keys)])
        ids = np.intersect1d(vocabulary, corpus.track_of)
        if not len(ids):
            return ids, np.empty((0, self.dimensions), np.float32)
        vectors = self.encoder.encode(corpus.single_tracks(ids))
        mask = vectors.any(axis=1)
        return ids[mask], vectors[mask]

    def vectors_of(self, ids: Ids) -> Vectors:
        vectors = np.empty((len(ids), self.dimensions), np.float32)
        for segment, indices, rows in self._locate(ids):
            vectors[indices] = segment.vectors[rows]
        return vectors

    def bags_of(self, ids: Ids) -> BagRows:
        found = self._locate(ids)
        bags = reduce(add, (segment.bags.rows(rows) for segment, _, rows in found))
        return bags.take(np.argsort(np.concatenate([indices for _, indices, _ in found])))

    def document_frequencies(
        self, keys: Keys, *, with_newcomers: bool = False
    ) -> NDArray[np.int64]:
        """For each feature key, the number of trained playlists that have it."""
        segments = self.segments if with_newcomers else self.segments[:1]
        return np.sum([segment.bags.document_frequencies(keys) for segment in segments], axis=0)

    def idf(self, keys: Keys) -> NDArray[np.float32]:
        """The inverse document frequency of each feature key, among the trained playlists."""
        return idf(self.document_frequencies(keys), len(self.trained_ids))

    def feature_counts(self, ids: Ids) -> NDArray[np.int64]:
        """The number of distinct features of each playlist."""
        counts = np.empty(len(ids), np.int64)
        for segment, indices, rows in self._locate(ids):
            counts[indices] = segment.bags.offsets[rows + 1] - segment.bags.offsets[rows]
        return counts

    def place(self, vectors: Vectors, ignoring: int | None = None) -> Points:
        """Where unit vectors lie on the map. The playlist `ignoring` does not attract them."""
        trained = self.segments[0]
        nearest, cosines = trained.index.search(vectors, 2 * newcomers.NEIGHBOURS)
        min_cosine = cosines.min(axis=1, keepdims=True)
        cosines = np.where(trained.ids[nearest] == ignoring, min_cosine, cosines)
        return newcomers.position_among(trained.xy[nearest], cosines, len(trained.ids) ** -0.5)

    def near(self, vector: Vectors, k: int) -> Ids:
        """The ids of the `k` nearest on each segment, from the index."""
        found = (
            (segment.ids, segment.index.search(vector[None], k)[0]) for segment in self.segments
        )
        return np.unique(np.concatenate([ids[rows[rows >= 0]] for ids, rows in found]))

    def similarities(self, vector: Vectors) -> NDArray[np.float32]:
        """The cosine of each of `ids` with a unit vector."""
        return self.merged([segment.vectors @ vector for segment in self.segments])

    def merged(self, parts: list[NDArray[Any]], axis: int = 0) -> NDArray[Any]:
        """Joins the segments' values in the order of `ids`. A newcomer hides its older version."""
        if len(parts) == 1:
            return parts[0]
        older, newer = (segment.ids for segment in self._segments)
        is_added = indices_in(older, newer) < 0
        indices = np.searchsorted(older, newer)
        values = np.insert(parts[0], indices[is_added], parts[1].compress(is_added, axis), axis)
        # A playlist that an undo brought back lies between older ones, and shifts those after it.
        shifted = indices + np.cumsum(is_added)
        np.moveaxis(values, axis, 0)[shifted[~is_added]] = np.moveaxis(parts[1], axis, 0)[~is_added]
        return values

    def _locate(self, ids: Ids) -> Sequence[tuple[IndexSegment, Indices, Indices]]:
        """For each segment: the indices of the `ids` that it holds, and their rows in it."""
        found, remaining = [], np.arange(len(ids))
        for segment in reversed(self.segments):
            rows = indices_in(segment.ids, ids[remaining])
            found.append((segment, remaining[rows >= 0], rows[rows >= 0]))
            remaining = remaining[rows < 0]
        if len(remaining):
            raise PlayscapeError(f"No playlist has the id {ids[remaining[0]]}")
        return found

    def _nearest(self, corpus: Corpus, k: int) -> Iterator[tuple[Ids, NeighbourScores]]:
        self._up_to_date()
        corpus = replace(corpus, audio_tags=self.library.audio_tags)
        for row, vector in enumerate(self.encode(corpus)):
            yield self._rank(corpus.bags.rows(np.array([row])), vector, k)

    def _rank(
        self, bag: BagRows, vector: Vectors, k: int, exclude: int | None = None
    ) -> tuple[Ids, NeighbourScores]:
        if k < 1:
            raise PlayscapeError("Ask for at least one neighbour")
        genres = self.encoder.genres if isinstance(self.encoder, GenreEncoder) else None
        return rank_neighbours(self._segments, bag, vector, k, exclude, genres)

    def _as_neighbours(self, ids: Ids, scores: NeighbourScores) -> list[Neighbour]:
        return list(map(Neighbour, self.library.playlists(ids), scores.tolist()))

    def _up_to_date(self) -> list[IndexSegment]:
        if self._follow and self.is_behind:
            self._place_newcomers()
        return self._segments

    def _place_newcomers(self) -> None:
        with self.library.snapshot():
            revision = self.library.revision
            if self.holds_removed or _latest(self.folder, "trained"):
                self._keep_surviving(revision)
            ids = self.library.ids(changed_after=self.info.revision)
            corpus = self.library.corpus(ids)
        segment = (
            newcomers.build_segment(ids, corpus, self.encoder, self._trained) if len(ids) else None
        )
        self._segments, self.revision = [self._trained, *filter(None, [segment])], revision
        # The saved segment is only a cache, so failing to write to a read-only library is harmless.
        with suppress(OSError):
            if self._damaged:
                shutil.rmtree(self._damaged, ignore_errors=True)
            self._save("newcomers", revision, segment)

    def _surviving_mask(self, segment: IndexSegment) -> Mask:
        kept = indices_in(self.library.ids(), segment.ids) >= 0
        if not kept.any():
            raise PlayscapeError(f"Model {self.info.id}'s playlists were removed. Train again.")
        return kept

    def _keep_surviving(self, revision: int) -> None:
        """The segment of training stays whole on disk, since a removal can be undone."""
        whole = self.folder / "trained"
        with folders.reading(self.info.id):
            old = _open_segment(whole) if whole.exists() else self._trained
        kept = self._surviving_mask(old)
        if not np.array_equal(ids := old.ids[kept], self._trained.ids):
            vectors = old.vectors[kept]
            index, bags = Index.build(vectors, seed=0).pack(), self.library.corpus(ids).bags
            self._trained = IndexSegment(
                ids, vectors, old.xy[kept], old.components[kept], index, bags
            )
            with suppress(OSError):  # Another open model may have saved it first.
                self._save("trained", revision, self._trained)

    def _save(self, kind: str, revision: int, segment: IndexSegment | None) -> None:
        with folders.scratch(self.library) as scratch:
            (scratch / "segment").mkdir()
            if segment:
                save_record(scratch / "segment", segment)
                checksums.record(scratch / "segment")
            saved = (scratch / "segment").rename(self.folder / f"{kind}-{revision}")
        for earlier in set(self.folder.glob(f"{kind}-*")) - {saved}:
            shutil.rmtree(earlier, ignore_errors=True)


def _open_segment(folder: Path) -> IndexSegment:
    checksums.verify(folder)
    return open_record(IndexSegment, folder)


def _latest(folder: Path, kind: str) -> Path | None:
    # Windows cannot delete files that a window has open, so older ones may still be there.
    return max(folder.glob(f"{kind}-*"), key=_revision_of, default=None)


def _revision_of(saved: Path) -> int:
    return int(saved.name.rpartition("-")[2])


def pending_training(library: Library, *, after_corpus: bool = False) -> Settings | None:
    """The settings to train with, if placing new playlists on the current map would not do.

    That is so if there is no model that opens, or if the library has outgrown it. A corpus is
    there to be learnt from, so `after_corpus` any change calls for training.
    """
    try:
        model = open_model(library, follow=False)
    except PlayscapeError:
        return Settings() if library.revision else None
    if after_corpus and model.info.revision != library.revision:
        return Settings()
    return replace(model.info.settings, name="") if model.is_outgrown else None
