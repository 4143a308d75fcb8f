import numpy as np
import pytest

import engine
from engine.compose.generating import generate
from engine.compose.wishes import Wishes


@pytest.mark.slow
def test_the_vae_writes_new_playlists_near_their_vectors(atlas, scenes, tracks_of):
    library = atlas.library
    blues, salsa = library.find("blues-1"), library.find("salsa-1")
    with pytest.raises(engine.PlayscapeError, match="vae encoder"):
        generate(atlas, blues)
    engine.train(library, engine.Settings(encoder="vae", dimensions=32, epochs=15, layout_steps=50))

    # The atlas is still the default model's.
    for start, scene in ((blues, "blues"), (salsa, "salsa")):
        draws = [generate(atlas, start, count=12, seed=seed) for seed in (0, 0, 1)]
        assert draws[0] == draws[1] != draws[2]
        assert scenes(draws[0] + draws[2]).count(scene) >= 22
        written = {each.track.id for each in draws[0]}
        assert len(written) == 12
        assert not written & {track.id for track in library.tracks(start)}
        assert max(len(written & {t.id for t in library.tracks(p)}) for p in library) < 10
    assert scenes(generate(atlas, "salsa", count=10)).count("salsa") >= 9
    way = np.array(scenes(generate(atlas, blues, salsa, 16)))
    assert (way[:4] == "blues").all()
    assert (way[-4:] == "salsa").all()
    mine = generate(atlas, blues, count=500, wishes=Wishes(owned=True))
    assert mine
    assert {each.track.id for each in mine} <= {track.id for track in tracks_of("own")}
