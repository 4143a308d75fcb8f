"""What is known of the way from one track to another: by sound if it can be, or else by company."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.atlas.atlas import Atlas
from engine.audio.lookup import tempo_and_energy, transition_costs
from engine.compose.paths import Costs
from engine.compose.wishes import ARC_MEASURES
from engine.library.records import Track
from engine.library.schema import listed
from engine.library.store import Library
from engine.query.tracks import Tracks


def steps_between(atlas: Atlas, tracks: Sequence[Track]) -> tuple[Costs, int]:
    """The step from each to each, and the number of tracks whose sound went into it."""
    vectors = Tracks.of(tracks).vectors(atlas)
    by_sound = transition_costs(atlas.library, tracks)
    is_heard = np.isfinite(by_sound)
    steps = np.where(is_heard, by_sound, 1 - vectors @ vectors.T)
    return steps.clip(0, 2).astype(np.float64), int(is_heard.diagonal().sum())


def levels_of(library: Library, tracks: Sequence[Track], measure: str) -> NDArray[np.float64]:
    """The "tempo" or the "energy" of each: as analysed, or else as a file said, or NaN."""
    # Services write 0 for what they could not find.
    query = f"""SELECT (SELECT nullif(max(CAST(replace({measure}, ',', '.') AS REAL)), 0)
                        FROM spelling WHERE track = value) FROM json_each(?)"""
    rows = library.db.execute(query, (listed(Tracks.of(tracks).ids),)).fetchall()
    told = np.array(rows, float).ravel()
    # Some tables give energy as a percentage.
    told = np.where((measure == "energy") & (told > 1), told / 100, told)
    heard = tempo_and_energy(library, tracks)[:, ARC_MEASURES.index(measure)]
    return np.where(np.isfinite(heard), heard, told)
