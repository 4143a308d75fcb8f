"""Builds a model: encoder, vectors, neighbour index, map and atlas."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from engine import checksums
from engine.arrays import Ids, Points, Vectors, even_sample, indices_in, save_record, to_unit_length
from engine.atlas import atlas_folder, build_atlas, record_checksums
from engine.encoders import registry, ridge, save_genres
from engine.errors import PlayscapeError
from engine.features import Corpus
from engine.library import Library
from engine.model import (
    Index,
    IndexSegment,
    Model,
    align_layout,
    checkpointing,
    folders,
    lay_out,
    open_model,
    rim_positions,
)
from engine.progress import Progress, Report, ignore_progress, sub_report
from engine.settings import Settings
from engine.training.estimates import LibrarySize, estimate
from engine.training.genre_features import genre_features

_PREVIEW_POINTS = 200_000
_PREVIEW_SECONDS = 0.3
_PREVIEW_STEPS = 120


def train(
    library: Library,
    settings: Settings | None = None,
    report: Report = ignore_progress,
    *,
    previews: bool = False,
) -> Model:
    """Trains a new model on the whole library and makes it current.

    Until that last moment it lives in a temporary folder, so a failure leaves only a checkpoint,
    from which the same training resumes. With `previews`, progress also carries the map so far.
    The result is the same either way.
    """
    settings = (settings or Settings()).resolved()
    if refusal := estimate(LibrarySize.of(library), settings).refusal:
        raise PlayscapeError(refusal)
    with checkpointing(library, settings) as checkpoint:

        def learn(ids: Ids, corpus: Corpus, folder: Path, report: Report) -> list[str]:
            genres = None
            if registry.encoder_spec(settings.encoder).uses_genres:
                genres = genre_features(library, ids, corpus, settings.dimensions)
            width = settings.dimensions - (genres.basis.shape[1] if genres else 0)
            learnt = replace(settings, dimensions=width)
            notes = registry.fit_encoder(corpus, learnt, folder, report, checkpoint)
            if genres:
                save_genres(genres, folder)
            return notes

        return build(library, settings, learn, report, previews=previews)


def model_from_vectors(
    library: Library,
    ids: ArrayLike,
    vectors: ArrayLike,
    name: str = "",
    report: Report = ignore_progress,
) -> Model:
    """Stores a model of your own playlist vectors, with a map and an atlas, and makes it current.

    `vectors` is (len(ids), dimensions), and each row is scaled to length 1. Other playlists, now or
    later, and single tracks get approximate vectors: a ridge regression from the given playlists'
    tracks, artists, name words and audio tags to their vectors. A row of zeros counts as not given.
    """
    given_ids, given = _validate_vectors(ids, vectors)
    title = name.strip() or registry.encoder_spec(registry.GIVEN).title
    settings = Settings(title, registry.GIVEN, dimensions=given.shape[1]).resolved()

    def fit(all_ids: Ids, corpus: Corpus, folder: Path, report: Report) -> list[str]:
        if ((rows := indices_in(all_ids, given_ids)) < 0).any():
            raise PlayscapeError(f"No playlist has the id {given_ids[rows < 0][0]}")
        report(Progress("Fitting tracks, artists and words to the vectors", 0))
        ridge.fit_to_vectors(corpus.take(rows), given, folder)
        return [f"Vectors were given for {len(rows):,} of {len(all_ids):,} playlists."]

    return build(library, settings, fit, report, given=(given_ids, given))


def _validate_vectors(ids: ArrayLike, vectors: ArrayLike) -> tuple[Ids, Vectors]:
    """The ids and unit vectors of the rows that are not all zeros."""
    ids, vectors = np.asarray(ids), np.asarray(vectors)
    if ids.ndim != 1 or ids.dtype.kind not in "iu" or len(np.unique(ids)) < len(ids):
        raise PlayscapeError("The ids must be a list of playlist ids, without repeats")
    if vectors.ndim != 2 or len(vectors) != len(ids):
        raise PlayscapeError(f"The vectors must have one row for each of the {len(ids):,} ids")
    if vectors.dtype.kind not in "biuf" or not np.isfinite(vectors).all() or not vectors.any():
        raise PlayscapeError("The vectors must be finite numbers, and not all zeros")
    mask = vectors.any(axis=1)
    # Scaled first, so that no square overflows or vanishes in float32.
    scaled = vectors[mask] / np.abs(vectors[mask], dtype=float).max(axis=1, keepdims=True)
    return ids[mask].astype(np.int64), to_unit_length(np.ascontiguousarray(scaled, np.float32))


def build(
    library: Library,
    settings: Settings,
    make_encoder: Callable[[Ids, Corpus, Path, Report], list[str]],
    report: Report,
    *,
    previews: bool = False,
    imported: bool = False,
    given: tuple[Ids, Vectors] | None = None,
) -> Model:
    """`make_encoder` gets the library's playlists, fills a folder, and returns notes on it.

    `given` holds some playlists' ids and unit vectors, which are stored in place of the encoder's.
    """
    report(Progress("Reading the library", 0))
    spec = registry.encoder_spec(settings.encoder)
    with library.snapshot():
        ids, revision, corpus = library.ids(), library.revision, library.corpus()
    if not len(ids):
        raise PlayscapeError("This library has no playlists yet. Import some first.")

    with folders.scratch(library) as scratch:
        built = scratch / "model"
        built.mkdir()
        previewer = _Previewer(scratch, settings.seed, enabled=previews)
        notes = make_encoder(
            ids, corpus, built / "encoder", previewer.encoder_report(sub_report(report, 0.02, 0.55))
        )
        checksums.record(built / "encoder")
        unordered = [source.name for source in library.sources() if not source.ordered]
        if unordered and spec.reads_order:
            notes.append(
                f"It reads order, and there is no real order in {', '.join(unordered[:5])}."
            )

        report(Progress("Encoding playlists", 0.55))
        vectors = registry.encoder_module(settings.encoder).load(built / "encoder").encode(corpus)
        if given:
            vectors[indices_in(ids, given[0])] = given[1]
        index = Index.build(vectors, settings.seed).pack()

        report(Progress("Finding neighbours", 0.6))
        known = np.flatnonzero(vectors.any(axis=1))
        xy = rim_positions(ids)
        xy[known] = lay_out(
            vectors if len(known) == len(ids) else vectors[known],
            settings.layout_steps,
            settings.seed,
            previewer.layout_callback(sub_report(report, 0.7, 0.88)),
        )

        with suppress(PlayscapeError):
            for oldest in folders.models(library)[:1]:
                older = open_model(library, oldest.id, follow=False).without_newcomers()
                xy = align_layout(xy, ids, older.ids, older.xy)
        segment = IndexSegment(ids, vectors, xy, corpus.bags.components(), index, corpus.bags)
        save_record(built / "trained", segment)
        checksums.record(built / "trained")
        # A copy of the corpus leaves its bags behind, which frees gigabytes for the atlas.
        corpus = replace(corpus)
        del segment, vectors, index

        name = settings.name.strip() or f"{spec.title}, {settings.preset}"
        created = datetime.now().astimezone().isoformat(timespec="seconds")
        info = folders.ModelInfo(0, name, created, len(ids), revision, settings, notes, imported)
        model = Model(library, info, built, follow=False)
        with library.snapshot():
            atlas = atlas_folder(model, library.notes.genre_revision)
            build_atlas(model, atlas, sub_report(report, 0.88, 1), corpus)
            record_checksums(atlas)
        del model  # Windows cannot move files that are mapped.

        report(Progress("Saving", 1))
        return open_model(library, folders.publish(library, built, info))


class _Previewer:
    """Turns unfinished work into files of points for a window to show."""

    def __init__(self, folder: Path, seed: int, *, enabled: bool) -> None:
        self._files = (folder / f"preview-{number}.npy" for number in count())
        self._seed, self._enabled = seed, enabled
        self._last_shown = 0.0

    def encoder_report(self, report: Report) -> Report:
        """Replaces the encoder's previews, which are vectors, with quick maps of them."""

        def relay(progress: Progress) -> None:
            preview = None
            if progress.preview and self._enabled:
                preview = self._save(lay_out(np.load(progress.preview), _PREVIEW_STEPS, self._seed))
            report(replace(progress, preview=preview))

        return relay

    def layout_callback(
        self, report: Report
    ) -> Callable[[float, Callable[[], Points] | None], None]:
        def callback(done: float, snapshot: Callable[[], Points] | None) -> None:
            due = self._enabled and time.monotonic() > self._last_shown + _PREVIEW_SECONDS
            preview = self._save(snapshot()) if snapshot and due else None
            report(Progress("Laying out the map", done, preview=preview))

        return callback

    def _save(self, xy: Points) -> str:
        file = next(self._files)
        np.save(file, xy[even_sample(len(xy), _PREVIEW_POINTS)])
        # A large map takes longer to prepare, and is shown less often.
        self._last_shown = time.monotonic() + len(xy) / 400_000
        return str(file)
