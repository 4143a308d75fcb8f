import numpy as np
import pytest

import engine
from engine.library.importer.files import import_simulated
from engine.sources import sample


@pytest.fixture(scope="module")
def generated():
    return sample.generate(1500)


def test_it_is_seeded_and_varied(generated):
    assert (sample.generate(1500).entries == generated.entries).all()
    assert len(generated.spellings) > 1500
    assert generated.playlists["playlist_name"].n_unique() > 1000


def test_its_order_follows_tempo(generated):
    tempo = generated.spellings["tempo"].cast(float).to_numpy()
    playlists = [tempo[generated.entries_of(row)] for row in range(300)]
    step = np.mean([np.abs(np.diff(each)).mean() for each in playlists])
    any_pair = np.mean([np.abs(each[:, None] - each).mean() for each in playlists])
    assert generated.ordered
    assert step < 0.7 * any_pair


def test_nothing_can_be_imported_beside_it(generated, library, add):
    import_simulated(library, sample.NAME, generated)
    with pytest.raises(engine.PlayscapeError, match="simulated"):
        add([("1", "Mine", "A", "B")])
