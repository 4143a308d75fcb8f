"""Looks up the analysed sounds of library tracks, and the costs that ordering needs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from engine.audio.collection import apply_given_levels, fit_whitening
from engine.audio.settings import FlowSettings
from engine.audio.sound import Sound
from engine.audio.store import has_sound_store, open_sound_store
from engine.audio.transitions import History, TagDistance, load_predictor
from engine.library import Library, Track


def sounds_of(library: Library, tracks: Sequence[Track]) -> dict[int, Sound]:
    """Maps an index in `tracks` to its sound. Tracks with no analysed file are left out."""
    if not has_sound_store(library.folder):
        return {}
    files = library.analysed_files()
    analysed, by_track = set(files[:, 1].tolist()), dict(files[:, :2].tolist())
    spellings = [t.spelling if t.spelling in analysed else by_track.get(t.id) for t in tracks]
    with open_sound_store(library.folder) as store:
        sounds = dict(store.sounds(filter(None, spellings)))
    return {index: sounds[each] for index, each in enumerate(spellings) if each in sounds}


def transition_costs(library: Library, tracks: Sequence[Track]) -> NDArray[np.float32]:
    """(n, n): the cost of playing track j after track i, or NaN if either is not analysed.

    It is a flow's default distance: 0 is a perfect match, and about 1 is no similarity.
    """
    costs = np.full((len(tracks),) * 2, np.nan, np.float32)
    if sounds := sounds_of(library, tracks):
        with open_sound_store(library.folder) as store:
            whitening, settings = fit_whitening(store), FlowSettings()
        predict = load_predictor(library.folder, settings.predictor, whitening.mean_tags)
        openings = np.stack([sound.tags[0] for sound in sounds.values()])
        predicted = predict([History.of([sound.tags]) for sound in sounds.values()])
        distance = TagDistance(openings, settings.measure, whitening)
        costs[np.ix_(list(sounds), list(sounds))] = distance(predicted)
    return costs


def tempo_and_energy(library: Library, tracks: Sequence[Track]) -> NDArray[np.float32]:
    """(n, 2): BPM, and energy from 0 to 1. NaN where not analysed.

    A value from metadata or an import overrides the estimate.
    """
    levels = np.full((len(tracks), 2), np.nan, np.float32)
    if sounds := sounds_of(library, tracks):
        spellings = [tracks[index].spelling or tracks[index].id or 0 for index in sounds]
        given = apply_given_levels(library, spellings, list(sounds.values()))
        levels[list(sounds)] = [(sound.tempo or np.nan, sound.energy) for sound in given]
    return levels
