import numpy as np

import engine
from engine.library.audio_tags import save_audio_tags, sound_folder
from explorer.cli import main

HEADER = ["playlist_id", "artist", "title", "path"]
QUICK = engine.Settings(preset="quick")


def test_an_audio_tag_that_everything_has_makes_no_neighbour(library, add):
    add([(n // 3, f"Band {n}", f"Song {n}", f"/music/{n}.mp3") for n in range(18)], HEADER)
    sounds = np.array([0, *range(1, 8)]), np.array([0, *range(8, 15)])
    sound_folder(library.folder).mkdir()
    save_audio_tags(library.folder, {n + 1: sounds[n // 3 % 2] for n in range(18)})
    found = engine.train(library, QUICK).neighbours(1)
    assert sorted(near.playlist.id for near in found) == [3, 5]


def test_a_faint_neighbour_that_shares_a_track_is_not_shown_as_zero(library, add, capsys):
    rows = [(p, f"Band {p % 2} {n}", f"Song {n}", "") for p in range(6) for n in range(20)]
    add(rows + [(p, "Everyone", "Hit", "") for p in range(6)], HEADER)
    engine.train(library, QUICK)
    assert main(["neighbours", "1", "--library", str(library.folder)]) == 0
    faint = capsys.readouterr().out.splitlines()[4:]
    assert [line.split()[0] for line in faint] == ["<0.01"] * 3
    assert all("Shares 1 track" in line for line in faint)
