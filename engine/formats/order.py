"""Works out the order of a table's entries, and whether it means anything.

`playlist_of` holds the playlist of each row, and `positions` its position, or NaN.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray


def split_at_restarts(
    playlists: pl.DataFrame, playlist_of: NDArray[np.int32], positions: NDArray[np.float64]
) -> tuple[pl.DataFrame, NDArray[np.int32]]:
    """Where positions start again under one name, another playlist of that name begins."""
    owner, position = pl.col("owner"), pl.col("position")
    restarts = (position == position.first()) & (position < position.shift().fill_null(position))
    rows = pl.DataFrame({"owner": playlist_of, "position": positions}, nan_to_null=True)
    rows = rows.with_columns(part=restarts.fill_null(False).cum_sum().over(owner))
    parts = rows.select("owner", "part").unique(maintain_order=True).with_row_index("code")
    codes = rows.join(parts, on=["owner", "part"], maintain_order="left")["code"]
    return playlists[parts["owner"]], codes.cast(pl.Int32).to_numpy()


def playing_order(
    playlist_of: NDArray[np.int32], positions: NDArray[np.float64] | None
) -> NDArray[np.intp] | None:
    """The permutation that groups rows by playlist and position, or None if they already are.

    Rows without a position go last.
    """
    grouped = bool((playlist_of[1:] >= playlist_of[:-1]).all())
    if positions is None:
        return None if grouped else np.argsort(playlist_of, kind="stable")
    if (
        grouped
        and ((positions[1:] >= positions[:-1]) | (playlist_of[1:] != playlist_of[:-1])).all()
    ):
        return None
    return np.lexsort((positions, playlist_of))


def is_sorted(
    spellings: pl.DataFrame, playlist_of: NDArray[np.int32], entries: NDArray[np.int32]
) -> bool:
    """Whether tracks follow each other by title or by id far more often than chance has it."""
    playlist_of, entries = playlist_of[:1_000_000], entries[:1_000_000]
    title, track_id = pl.col("title"), pl.col("track_id")
    keys = [title, title.str.to_lowercase(), track_id, track_id.cast(pl.Int64, strict=False)]
    numbers = spellings.select(keys[-1]).to_series().to_numpy()[entries]
    if (np.diff(numbers) == 1).all() and spellings["title"].is_not_null().any():
        keys = keys[:2]  # These ids only count the rows.
    for key in keys:
        ranks = spellings.select(key.rank("dense").cast(pl.Float64)).to_series().to_numpy()
        steps = np.diff(ranks[entries])[playlist_of[1:] == playlist_of[:-1]]
        up, down = (steps > 0).sum(), (steps < 0).sum()
        if up >= 7 and up >= 9 * down:
            return True
    return False
