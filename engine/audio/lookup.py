"""What analysis knows of any of the library's tracks, for those who put them in order."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.audio.collection import whitening_of, with_given_levels
from engine.audio.settings import FlowSettings
from engine.audio.sound import Sound
from engine.audio.store import has_store, open_store
from engine.audio.transitions.history import History
from engine.audio.transitions.measures import Ruler
from engine.audio.transitions.predictors import predictor_for
from engine.library.records import Track
from engine.library.store import Library


def sounds_of(library: Library, tracks: Sequence[Track]) -> dict[int, Sound]:
    """By place among the tracks, for those of which any file is analysed."""
    if not has_store(library.folder):
        return {}
    files = library.analysed_files()
    own, of_track = set(files[:, 1].tolist()), dict(files[:, :2].tolist())
    spellings = [t.spelling if t.spelling in own else of_track.get(t.id) for t in tracks]
    with open_store(library.folder) as store:
        sounds = dict(store.sounds(filter(None, spellings)))
    return {place: sounds[each] for place, each in enumerate(spellings) if each in sounds}


def transition_costs(library: Library, tracks: Sequence[Track]) -> NDArray[np.float32]:
    """(n, n): the cost of playing track j after track i, or NaN if either is not analysed.

    It is the default measure of a flow: 0 is a perfect match, and about 1 is no likeness at all.
    """
    costs = np.full((len(tracks),) * 2, np.nan, np.float32)
    if sounds := sounds_of(library, tracks):
        with open_store(library.folder) as store:
            whitening, settings = whitening_of(store), FlowSettings()
        predict = predictor_for(library.folder, settings.predictor, whitening.usual)
        openings = np.stack([sound.tags[0] for sound in sounds.values()])
        predicted = predict([History.of([sound.tags]) for sound in sounds.values()])
        ruler = Ruler(openings, settings.measure, whitening)
        costs[np.ix_(list(sounds), list(sounds))] = ruler(predicted)
    return costs


def tempo_and_energy(library: Library, tracks: Sequence[Track]) -> NDArray[np.float32]:
    """(n, 2): beats a minute, and energy from 0 to 1. NaN where not analysed.

    What a file or a person gives wins over the estimate.
    """
    found = np.full((len(tracks), 2), np.nan, np.float32)
    if sounds := sounds_of(library, tracks):
        spellings = [tracks[place].spelling or tracks[place].id or 0 for place in sounds]
        given = with_given_levels(library, spellings, list(sounds.values()))
        found[list(sounds)] = [(sound.tempo or np.nan, sound.energy) for sound in given]
    return found
