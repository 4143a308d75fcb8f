"""Builds an atlas, the part of one that covers newcomers, or a selection's own sheet."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.arrays import Points, Vectors, indices_in, open_record, save_arrays, save_record
from engine.atlas import credits
from engine.atlas.atlas import Atlas
from engine.atlas.clusters import (
    find_centres,
    fine_genres_of,
    genres_of,
    label_clusters,
    nearest_centres,
)
from engine.atlas.facts import Clusters, Facts
from engine.atlas.inputs import AtlasInputs
from engine.atlas.name_index import Lists
from engine.atlas.region_detection import detect_regions
from engine.atlas.region_names import name_regions
from engine.atlas.regions import cell_of
from engine.atlas.sheet import Sheet
from engine.atlas.traits import traits_of
from engine.features import Corpus, FeatureKind
from engine.knowledge import FINE_GENRES, GENRE_SETS
from engine.model import Model, lay_out, rim_positions
from engine.progress import Progress, Report
from engine.ragged import binary_matrix, offsets_of


def build_atlas(model: Model, folder: Path, report: Report, corpus: Corpus | None = None) -> None:
    """For the playlists that the model was trained on. `corpus` spares reading them again."""
    library, trained = model.library, model.without_newcomers()
    genre_set, corrections = library.notes.genre_set, library.notes.genre_corrections()
    report(Progress("Reading tags and tempos", 0))
    inputs = AtlasInputs.read(library, trained.ids, corpus or library.corpus(trained.ids))

    report(Progress("Finding genres", 0.3))
    centres = find_centres(model.encoder, inputs.corpus)
    cluster_of = nearest_centres(model.encoder, inputs.corpus, centres)
    clusters = label_clusters(centres, cluster_of, inputs, genre_set, corrections)
    report(Progress("Describing playlists", 0.55))
    facts = _facts(model, inputs, clusters, cluster_of, genre_set)

    report(Progress("Naming regions", 0.85))
    folder.mkdir()
    genres = list(GENRE_SETS[genre_set])
    _save_sheet(
        folder / "sheet", trained.xy, trained.vectors, facts.traits.mix, inputs, [facts], genres
    )
    save_record(folder / "clusters", clusters)
    save_record(folder / "facts", facts)
    (folder / "atlas.json").write_text(json.dumps({"genre_set": genre_set}))


def add_newcomers(model: Model, atlas: Path, folder: Path) -> None:
    library, ids = model.library, model.newcomer_ids
    clusters = open_record(Clusters, atlas / "clusters")
    inputs = AtlasInputs.read(library, ids, library.corpus(ids))
    cluster_of = nearest_centres(model.encoder, inputs.corpus, clusters.centres)
    save_record(folder, _facts(model, inputs, clusters, cluster_of, library.notes.genre_set))


def map_again(atlas: Atlas, ids: NDArray[np.int64], folder: Path, report: Report) -> None:
    """Lays out these playlists alone, for `Atlas.open_sheet`."""

    def watch(done: float, _: object) -> None:
        report(Progress("Laying out the selection", 0.1 + 0.7 * done))

    watch(0, None)
    model, library = atlas.model, atlas.library
    vectors, xy, settings = model.vectors_of(ids), rim_positions(ids), model.info.settings
    known = vectors.any(axis=1)
    xy[known] = lay_out(vectors[known], settings.layout_steps, settings.seed, watch)
    report(Progress("Naming regions", 0.8))
    inputs = AtlasInputs.read(library, ids, library.corpus(ids))
    mix = atlas.traits.mix[:, atlas.rows_of(ids)]
    _save_sheet(folder, xy, vectors, mix, inputs, atlas.facts, atlas.genres[:-1])
    save_arrays(folder / "points", ids=ids, xy=xy)


def genres_without_built_in(atlas: Atlas, inputs: AtlasInputs) -> NDArray[np.uint8]:
    """The genre that each spelling of `inputs` would have without the built-in table of artists."""

    def clusters_of(corpus: Corpus) -> NDArray[np.int16]:
        found = np.full(len(corpus.spelling_ids), -1, np.int16)
        for facts in atlas.facts:
            rows = indices_in(facts.spelling_ids, corpus.spelling_ids)
            found[rows >= 0] = facts.cluster_of[rows[rows >= 0]]
        return found

    library, ids = atlas.library, atlas.model.trained_ids
    voters = replace(AtlasInputs.read(library, ids, library.corpus(ids)), uses_built_in=False)
    choices = atlas.genre_set, library.notes.genre_corrections()
    clusters = label_clusters(atlas.clusters.centres, clusters_of(voters.corpus), voters, *choices)
    inputs = replace(inputs, uses_built_in=False)
    return genres_of(clusters, clusters_of(inputs.corpus), inputs, *choices)


def _facts(
    model: Model,
    inputs: AtlasInputs,
    clusters: Clusters,
    cluster_of: NDArray[np.int16],
    genre_set: str,
) -> Facts:
    corpus, postings = inputs.corpus, inputs.postings
    corrections = model.library.notes.genre_corrections()
    genre_of = genres_of(clusters, cluster_of, inputs, genre_set, corrections)
    by_fine_genre = fine_genres_of(clusters, cluster_of, inputs, genre_set, corrections).T.tocsr()
    plays = np.diff(postings.indptr)
    # The shortest credit is the one without guests.
    credit = pl.when(pl.col("artist_key").is_not_null()).then(pl.col("artist").str.len_chars())
    lengths = inputs.spellings.select(credit.fill_null(1 << 20)).to_series().to_numpy()
    shortest_first = np.argsort(lengths, stable=True)
    keys, first = np.unique(
        FeatureKind.ARTIST.keys(corpus.artist_of)[shortest_first], return_index=True
    )
    return Facts(
        traits_of(inputs, genre_of, len(GENRE_SETS[genre_set]), cluster_of, clusters.centres),
        corpus.spelling_ids,
        cluster_of,
        genre_of,
        Lists(by_fine_genre.indptr.astype(np.int64), by_fine_genre.indices.astype(np.int32)),
        Lists(postings.indptr.astype(np.int64), postings.indices),
        credits.index_artists(inputs.spellings, plays),
        credits.index_titles(inputs.spellings, plays),
        keys,
        corpus.spelling_ids[shortest_first[first]],
    )


def _save_sheet(
    folder: Path,
    xy: Points,
    vectors: Vectors,
    mix: NDArray[np.uint8],
    inputs: AtlasInputs,
    facts: list[Facts],
    genres: list[str],
) -> None:
    on_map = vectors.any(axis=1)
    regions, borders = detect_regions(xy, vectors, mix, inputs.name_weights * on_map)
    rows = np.flatnonzero(on_map)
    region_of = borders.cells.reshape(len(borders.cells), -1)[:, cell_of(xy[rows])]
    members = [rows[region_of[region.level] == number] for number, region in enumerate(regions)]
    fine = _fine_genres_in(facts, inputs.corpus)
    Sheet.save(folder, name_regions(regions, members, inputs, mix, genres, fine), borders)


def _fine_genres_in(facts: list[Facts], corpus: Corpus) -> csr_array:
    """(the corpus's spellings, FINE_GENRES): 1 where the atlas gives that genre."""
    found = csr_array((len(corpus.spelling_ids), len(FINE_GENRES)), dtype=np.float32)
    for part in facts:
        lists, rows = part.fine_genres, indices_in(part.spelling_ids, corpus.spelling_ids)
        stored = binary_matrix(lists.offsets, lists.values, len(part.spelling_ids)).T
        chosen = binary_matrix(offsets_of(rows >= 0), rows[rows >= 0], len(part.spelling_ids))
        found = found.maximum(chosen @ stored)
    return found
