import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.audio.analysis import pipeline
from engine.audio.analysis.pipeline import analyse
from engine.audio.collection import AudioCollection
from engine.audio.lookup import tempo_and_energy, transition_costs
from engine.audio.store import file_stamp
from engine.library.history.removal import remove_source
from engine.library.history.saving import save_playlist
from engine.worker import Worker, WorkerCrashError
from tests.music import retag

ALBUMS = ["Anvilers – Anvil", "Cometers – Comet", "Forgeers – Forge", "Loose", "Orbiters – Orbit"]


def names(library):
    return sorted(playlist.name for playlist in library)


def test_a_folder_is_read_by_its_tags_with_no_tagger_until_it_is_analysed(
    music, analysed, library, monkeypatch
):
    monkeypatch.setattr(pipeline, "get_weights", None)
    for _ in range(2):
        report = analyse(library, music, tags_only=True)
        assert (report.analysed, names(library)) == (0, ALBUMS)
    assert [Path(path).name for path in report.skipped] == ["corrupt.mp3"]
    first = library.tracks(library.find(ALBUMS[0]))[0]
    assert (first.title, round(first.duration_ms, -3) > 0) == ("chaos_god 20", True)
    assert len(engine.open_songs(library).mine) >= 17

    monkeypatch.setattr(pipeline, "get_weights", lambda *_: None)
    analyse(analysed, music, tags_only=True)
    analyse(analysed, music)
    assert names(analysed) == ALBUMS
    assert [source.name for source in analysed.sources()] == ["Your music"]
    assert len(engine.sounds_of(analysed, analysed.tracks(analysed.find(ALBUMS[0])))) == 4


def test_every_format_is_read_and_bad_files_are_listed(prepared, analysed):
    report = prepared[2]
    assert (report.files, report.analysed, report.albums) == (17, 17, 5)
    assert {Path(path).name: why for path, why in report.skipped.items()} == {
        "corrupt.mp3": "it is damaged, or is not music",
        "short.flac": "it has less than 10 seconds of sound",
        "silent.wav": "it is silent",
    }
    assert names(analysed) == ALBUMS
    anvil, forge = (analysed.tracks(analysed.find(ALBUMS[n])) for n in (0, 2))
    assert [Path(track.path).name for track in anvil + forge[:2]] == [
        "9.mp3", "8.flac", "7.m4a", "6.opus", "9.ogg", "8.wav",
    ]  # fmt: skip
    assert [track.title for track in anvil[:2]] == ["chaos_god 20", "chaos_god 100"]
    assert all(
        sound.seconds == pytest.approx(40, abs=0.5) for sound in AudioCollection.of(analysed).sounds
    )


def test_moved_and_retagged_files_are_not_analysed_again(library, music, tmp_path):
    here = shutil.copytree(music / "Anvil", tmp_path / "here" / "Anvil").parent
    stamps = {file: file_stamp(file) for file in here.rglob("*.*")}
    assert analyse(library, here).analysed == 4
    assert {file: file_stamp(file) for file in here.rglob("*.*")} == stamps
    saved = save_playlist(library, "Kept", library.tracks(1)[::-1])
    revision = library.revision
    assert (analyse(library, here).analysed, library.revision) == (0, revision)

    there = here.rename(tmp_path / "the: other place")
    for number, file in enumerate(there.rglob("*.*")):
        retag(file, artist="Renamed", album="Anew", title=f"Song {number}")
    report = analyse(library, there)
    assert (report.files, report.analysed) == (4, 0)
    assert names(library) == ["Kept", "Renamed – Anew"]
    assert {Path(track.path) for track in library.tracks(saved)} == set(there.rglob("*.*"))

    last = there.rename(tmp_path / "...And Again")
    analyse(library, last)
    assert {Path(track.path) for track in library.tracks(saved)} == set(last.rglob("[0-9].*"))
    (last / "Anvil" / "9.mp3").unlink()
    assert analyse(library, last).files == len(AudioCollection.of(library)) == 3


def test_a_drive_a_backup_and_a_removal(library, music, tmp_path):
    drive = shutil.copytree(music / "Anvil", tmp_path / "drive")
    home = shutil.copytree(music / "Comet", tmp_path / "home" / "...Comet").parent
    shutil.copytree(music / "Comet", home / "backup")
    (home / "external").symlink_to(drive)
    analyse(library, home)
    before = list(library)
    assert [playlist.length for playlist in before] == [len(list((music / "Comet").iterdir())), 4]

    unplugged = drive.rename(tmp_path / "unplugged")
    assert list(analyse(library, home).skipped) == [str(home / "external")]
    assert list(library) == before

    remove_source(library, library.sources()[0].id)
    assert analyse(library, unplugged).analysed == 0
    assert names(library) == ALBUMS[:1]


def test_a_stopped_analysis_goes_on_past_a_file_that_crashes_it(library, music, monkeypatch):
    def stop(progress):
        if progress.done > 0.2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        analyse(library, music, stop)
    fatal, asked = str(music / "Orbit" / "9.m4a"), []

    class Crashing(Worker):
        def call(self, report, paths, threads, **others):
            """Dies as soon as a thread would take the fatal file."""
            asked.append(paths)
            if safe := paths[: paths.index(fatal)] if fatal in paths else paths:
                super().call(report, paths=safe, threads=threads, **others)
            if fatal in paths:
                raise WorkerCrashError("The job stopped unexpectedly: status -11", "")

    monkeypatch.setattr(pipeline, "Worker", Crashing)
    report = analyse(library, music)
    assert fatal in asked[0] and len(asked[0]) <= 16
    assert report.skipped[fatal] == "reading it crashed the analysis"
    assert report.files == len(AudioCollection.of(library)) == 16


def test_files_are_linked_to_the_tracks_of_imported_playlists(analysed, tmp_path):
    (tmp_path / "mix.csv").write_text(
        "artist,title\nANVILERS,chaos_god 20\nNobody,Unheard\nForgeers,mutilated_mime 20\n"
        "Orbiters,Nebula 60 (Remastered)\n"
    )
    engine.import_files(analysed, tmp_path / "mix.csv")
    tracks = analysed.tracks(analysed.find("mix"))
    assert Path(tracks[0].path).name == "9.mp3"
    costs, measured = transition_costs(analysed, tracks), tempo_and_energy(analysed, tracks)
    unknown = np.array([False, True, False, False])
    assert (np.isnan(costs) == unknown | unknown[:, None]).all()
    assert costs[0, 2] < costs[0, 3] / 2
    assert (np.isnan(measured[:, 1]) == unknown).all() and measured[0, 1] > measured[3, 1]


def test_albums_with_nothing_in_common_find_each_other_by_sound(analysed):
    model = engine.train(analysed)
    nearest = {p.name: model.neighbours(p, 1)[0].playlist.name for p in analysed}
    anvil, comet, forge, loose, orbit = ALBUMS
    assert (nearest[anvil], nearest[forge]) == (forge, anvil)
    assert {nearest[comet], nearest[orbit], nearest[loose]} <= {comet, orbit, loose}
    assert model.vectors.any(axis=1).all()
    atlas = engine.open_atlas(analysed)
    assert len(engine.ask(atlas, "tempo:>50").ids) == 5
    lively = analysed.playlists(engine.ask(atlas, "energy:high").ids)
    assert {playlist.name for playlist in lively} == {anvil, forge}
    [reason] = engine.explain(analysed, analysed.find(anvil), [analysed.find(forge)])
    assert str(reason).endswith("sound alike")


def test_a_library_with_no_music_says_so_and_gains_no_files(library, add, analysed):
    add([("1", "Mix", "A", "B")])
    assert np.isnan(transition_costs(library, library.tracks(1))).all()
    remove_source(analysed, analysed.sources()[0].id)
    for each in (library, analysed):
        with pytest.raises(engine.PlayscapeError, match="no analysed music"):
            AudioCollection.of(each)
    assert not (library.folder / "sound").exists()


def test_what_cannot_be_analysed_is_refused_at_once(analysed, music, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.setattr(pipeline, "MAX_FILES", 5)
    for folder, cause in (
        ("absent", "no such folder"),
        ("empty", "no MP3"),
        (music, "more than 5"),
    ):
        with pytest.raises(engine.PlayscapeError, match=cause):
            analyse(analysed, tmp_path / folder)
    assert len(AudioCollection.of(analysed)) == 17
    with closing(sqlite3.connect(analysed.folder / "sound" / "sound.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(engine.PlayscapeError, match="newer Playscape"):
        AudioCollection.of(analysed)
