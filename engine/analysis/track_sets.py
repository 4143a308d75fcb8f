"""Each playlist's set of tracks, for measuring how far two playlists overlap.

A model's bags hold only identified tracks. The other entries are added here, since an overlap that
ignored them would make copies of any two playlists whose few identified tracks agree.
"""

import numpy as np
from numpy.typing import NDArray

from engine.features.bags import FeatureKind
from engine.library.queries import entries_of_playlists, unidentified_spellings
from engine.model.model import Model
from engine.progress import Progress, Report, ignore
from engine.ragged import Offsets, offsets_of, row_of_each

TrackNumbers = NDArray[np.uint32]

_CHUNK = 50_000


def track_sets(
    model: Model, ids: NDArray[np.int64], report: Report = ignore
) -> tuple[Offsets, TrackNumbers]:
    """Ragged rows of distinct numbers, one row for each of `ids`.

    An identified track has its id. An unidentified one with a file or a real title has its
    spelling's id, and matches where it is written the same way. A placeholder matches nothing.
    """
    library = model.library
    unidentified, distinctive = unidentified_spellings(library, ids)
    next_unused = len(unidentified)
    lengths, parts = [np.empty(0, np.int64)], [np.empty(0, np.uint32)]
    for start in range(0, len(ids), _CHUNK):
        report(Progress("Reading playlists", start / len(ids)))
        chunk = ids[start : start + _CHUNK]
        bags = model.bags_of(chunk)
        is_track = FeatureKind.TRACK.among(bags.keys)
        offsets, tracks = (
            offsets_of(is_track)[bags.offsets],
            FeatureKind.numbers(bags.keys[is_track]),
        )
        counts = np.diff(offsets)
        if unidentified.any():
            entry_offsets, entries = entries_of_playlists(library, chunk)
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
