"""A given tempo or energy wins over the estimate. Sounds are simulated, and metadata is real."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import polars as pl
import pytest

import engine
from engine.audio.analysis.albums import store_albums
from engine.audio.analysis.decoding import fingerprint, read_metadata
from engine.audio.collection import AudioCollection
from engine.audio.sound import CONTOUR_STEPS, Sound
from engine.audio.store import MusicFile, file_stamp, open_sound_store
from engine.compose.ordering import levels_of
from engine.library.metadata import describe_spellings
from tests.music import RATE, retag, write_music


@pytest.fixture
def files(tmp_path):
    noise = np.random.default_rng(0).uniform(-0.1, 0.1, (3, RATE))
    return [
        write_music(tmp_path / f"music/{n}.flac", noise[n], artist="Low", title=title, album="LP")
        for n, title in enumerate(("Words", "Fear", "Slide"))
    ]


def analyse(library, files):
    """Stores each as analysis does, with a tempo of 87 and an energy of 0.3."""
    random = np.random.default_rng(0)
    with open_sound_store(library.folder) as store:
        for file in files:
            tags, contour = random.random((2, 50), np.float32), np.zeros(CONTOUR_STEPS, np.float32)
            sound = Sound(np.float32([0, 100, 200]), tags, contour, -10, 87.0, 0.3)
            found = MusicFile(str(file), fingerprint(file), read_metadata(file))
            store.save(found, file_stamp(str(file)), sound)
        store_albums(library, store)


def assert_levels(library, tmp_path, playlist, expected):
    """In maps and queries, in ordering, in flows and in tables."""
    tracks = library.tracks(library.find(playlist))
    described = describe_spellings(library, np.array([track.spelling for track in tracks]))
    engine.save_entries(library, library.find(playlist), tmp_path / "entries.csv")
    for levels in (
        described.select("tempo", pl.col("energy") / 100).to_numpy(),
        levels_of(library, tracks),
        [(sound.tempo, sound.energy) for sound in AudioCollection.of(library).sounds],
        pl.read_csv(tmp_path / "entries.csv").select("tempo", "energy").to_numpy(),
    ):
        np.testing.assert_allclose(levels, expected, rtol=1e-6)


@pytest.mark.parametrize("imported_first", [True, False])
def test_an_imported_value_wins_whichever_came_first(library, add, files, tmp_path, imported_first):
    rows = [("Low", "Words", "174.00", ""), ("Low", "Fear", "0.00", "80")]
    steps = [
        lambda: analyse(library, files),
        lambda: add(rows, ["artist", "title", "bpm", "energy"]),
    ]
    for step in steps[:: -1 if imported_first else 1]:
        step()
    assert_levels(library, tmp_path, "Low – LP", [(174, 0.3), (87, 0.8), (87, 0.3)])


def test_new_metadata_wins_also_in_a_playlist_saved_before(library, files, tmp_path):
    analyse(library, files)
    engine.save_playlist(library, "Kept", library.tracks(1))
    retag(files[0], artist="Low", title="Words", album="LP", BPM="174", EnergyLevel="10")
    analyse(library, files)
    for playlist in "Low – LP", "Kept":
        assert_levels(library, tmp_path, playlist, [(174, 1), (87, 0.3), (87, 0.3)])


@pytest.mark.parametrize(
    ("name", "tags", "levels"),
    [
        ("a.mp3", {"TBPM": "174", "EnergyLevel": "7"}, (174, 0.7)),
        ("a.m4a", {"tmpo": "174"}, (174, None)),
        ("a.opus", {"BPM": "173,5", "ENERGY": "0.62"}, (173.5, 0.62)),
        ("a.flac", {"BPM": "0", "ENERGY": "high"}, (None, None)),
    ],
)
def test_metadata_is_read(tmp_path, name, tags, levels):
    metadata = read_metadata(write_music(tmp_path / name, np.zeros(RATE), **tags))
    assert (metadata.tempo, metadata.energy) == levels


def test_metadata_stored_without_a_tempo_is_read_again(library, files):
    analyse(library, files)
    before = dict.fromkeys(("artist", "title", "album", "album_artist", "genre", "released"))
    metadata = json.dumps(before | {"disc": 0, "number": 0})
    with closing(sqlite3.connect(library.folder / "sound/sound.sqlite")) as db, db:
        db.execute("UPDATE file SET labels = ? WHERE path = ?", (metadata, str(files[0])))
    with open_sound_store(library.folder) as store:
        assert len(store.files()) == 3
        assert store.needing_analysis(map(str, files)) == [str(files[0])]


def test_metadata_that_is_not_text_does_no_harm(tmp_path):
    file = write_music(tmp_path / "a.m4a", np.zeros(RATE), tmpo=174, comment="binary")
    content = file.read_bytes().replace(b"\xa9cmt", b"plID").replace(b"binary", b"\xff" * 6)
    file.write_bytes(content)
    assert read_metadata(file).tempo == 174


def test_a_map_takes_a_tempo_that_is_imported_later(trained, files, tmp_path):
    analyse(trained, files)
    engine.train(trained, engine.Settings(preset="quick"))
    album = trained.find("Low – LP")

    def tempo():
        atlas = engine.open_atlas(trained)
        return atlas.traits.tempo[atlas.rows_of(album)].item()

    assert tempo() == 87
    engine.import_text(trained, "artist,title,bpm\nLow,Words,174\nLow,Fear,174\n", "Set")
    assert tempo() == 174
