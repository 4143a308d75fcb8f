"""Each playlist's set of tracks, for measuring how far two playlists overlap.

A model's bags hold only identified tracks. The other entries are added here, since an overlap that
ignored them would make copies of any two playlists whose few identified tracks agree.
"""

import numpy as np
from numpy.typing import NDArray

from engine.features.bags import FeatureKind
from engine.library.schema import AMONG, last_spelling, listed, numbers
from engine.library.store import Library
from engine.model.model import Model
from engine.progress import Progress, Report, ignore
from engine.ragged import Offsets, offsets_of, row_of_each

TrackNumbers = NDArray[np.uint32]

_CHUNK = 50_000
_FEW = 1000


def track_sets(
    model: Model, ids: NDArray[np.int64], report: Report = ignore
) -> tuple[Offsets, TrackNumbers]:
    """Ragged rows of distinct numbers, one row for each of `ids`.

    An identified track has its id. An unidentified one with a file or a real title has its
    spelling's id, and matches where it is written the same way. A placeholder matches nothing.
    """
    library = model.library
    unidentified, distinctive = _unidentified_spellings(library, ids)
    next_unused = len(unidentified)
    lengths, parts = [np.empty(0, np.int64)], [np.empty(0, np.uint32)]
    for start in range(0, len(ids), _CHUNK):
        report(Progress("Reading playlists", start / len(ids)))
        chunk = ids[start : start + _CHUNK]
        bags = model.bags_of(chunk)
        is_track = FeatureKind.TRACK.among(bags.keys)
        offsets, tracks = offsets_of(is_track)[bags.offsets], bags.keys[is_track] >> 2
        counts = np.diff(offsets)
        if unidentified.any():
            entry_offsets, entries = _entries(library, chunk)
            # An entry that another process has added meanwhile clips to a spare False.
            places = np.flatnonzero(unidentified.take(entries, mode="clip"))
            rows, extra = row_of_each(entry_offsets)[places], entries[places].astype(np.int64)
            placeholders = np.flatnonzero(~distinctive[extra])
            extra[placeholders] = next_unused + np.arange(len(placeholders))
            next_unused += len(placeholders)
            rows, extra = np.divmod(np.unique(rows.astype(np.int64) << 32 | extra), 1 << 32)
            tracks = np.insert(tracks, offsets[rows], extra)
            counts = counts + np.bincount(rows, minlength=len(chunk))
        lengths.append(counts)
        parts.append(tracks.astype(np.uint32))
    return offsets_of(np.concatenate(lengths)), np.concatenate(parts)


def _unidentified_spellings(
    library: Library, ids: NDArray[np.int64]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Two masks over spelling ids: those with no track, and those of them that are no placeholder.

    They are right at least for the entries of these playlists.
    """
    query, values = "SELECT id FROM spelling WHERE track ISNULL", []
    if len(ids) <= _FEW:
        query = f"SELECT id FROM spelling WHERE +track ISNULL AND id {AMONG}"
        values = [listed(np.unique(_entries(library, ids)[1]))]
    without_track = numbers(library.db, query, *values)
    query = f"SELECT id FROM spelling WHERE id {AMONG} AND coalesce(core, path) NOTNULL"
    named = numbers(library.db, query, listed(without_track))
    unidentified, distinctive = np.zeros((2, last_spelling(library.db) + 2), bool)
    unidentified[without_track] = distinctive[named] = True
    return unidentified, distinctive


def _entries(library: Library, ids: NDArray[np.int64]) -> tuple[Offsets, NDArray[np.int32]]:
    """The spelling ids of each playlist, as ragged rows."""
    query = f"SELECT playlist, spellings FROM entries WHERE playlist {AMONG}"
    stored = dict(library.db.execute(query, (listed(ids),)))
    blobs = [stored.get(id, b"") for id in ids.tolist()]
    return offsets_of([len(blob) // 4 for blob in blobs]), np.frombuffer(b"".join(blobs), "<i4")
