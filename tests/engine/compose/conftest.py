import pytest

from tests.described import SCENES


@pytest.fixture
def scenes():
    """Gives the scene of each of some tracks or suggestions."""
    by_word = {word: scene for scene, (word, _, _) in SCENES.items()}
    return lambda found: [by_word[getattr(each, "track", each).artist.split()[0]] for each in found]


@pytest.fixture
def tracks_of(described):
    return lambda source_id: described.tracks(described.find(source_id))
