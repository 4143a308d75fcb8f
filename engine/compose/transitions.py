"""What is known of the way from one track to another: by sound if it can be, or else by company."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.atlas.atlas import Atlas
from engine.audio.lookup import tempo_and_energy, transition_costs
from engine.compose.paths import Costs
from engine.library.records import Track
from engine.library.schema import listed
from engine.library.store import Library
from engine.query.tracks import Tracks

Levels = NDArray[np.float64]
"""(tracks, 2): beats a minute, and energy from 0 to 1. NaN where unknown."""

_CHANGE_OF_LEVEL = 0.15
"""The step for twice the tempo, or for the whole range of energy."""


def steps_between(atlas: Atlas, tracks: Sequence[Track], levels: Levels) -> tuple[Costs, int]:
    """The step from each to each, and the number of tracks whose sound went into it."""
    vectors = Tracks.of(tracks).vectors(atlas)
    steps = 1 - vectors @ vectors.T
    # Rare tracks of one playlist all keep the same company, and only their levels tell them apart.
    for level in (np.log2(levels[:, 0]), levels[:, 1]):
        if (known := np.isfinite(level)).any():
            changes = np.abs(level - level[:, None])
            steps += _CHANGE_OF_LEVEL * np.nan_to_num(changes, nan=changes[known][:, known].mean())
    by_sound = transition_costs(atlas.library, tracks)
    is_heard = np.isfinite(by_sound)
    steps = np.where(is_heard, by_sound, steps)
    return steps.clip(0, 2).astype(np.float64), int(is_heard.diagonal().sum())


def levels_of(library: Library, tracks: Sequence[Track]) -> Levels:
    """As analysed, or else as an imported file said."""
    said = "(SELECT max(CAST(replace({}, ',', '.') AS REAL)) FROM spelling WHERE track = value)"
    query = f"SELECT {said.format('tempo')}, {said.format('energy')} FROM json_each(?)"
    told = np.array(library.db.execute(query, (listed(Tracks.of(tracks).ids),)).fetchall(), float)
    # Some tables give energy as a percentage, and services write 0 for what they could not find.
    told[told[:, 1] > 1, 1] /= 100
    told[(told <= 0) | (told > (400, 1))] = np.nan
    heard = tempo_and_energy(library, tracks)
    return np.where(np.isfinite(heard), heard, told)
