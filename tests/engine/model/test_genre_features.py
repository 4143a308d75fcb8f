"""Playlists with no track, artist or word in common are neighbours by their genres."""

import io
import zipfile

import numpy as np
import pytest

import engine
from engine.errors import BadFileError
from engine.training import genre_features
from tests.famous import TAGGED_HEADER
from tests.tables import scene_of


def nearest(model, playlist):
    return [near.playlist for near in model.neighbours(model.library.find(playlist), 3)]


def test_genres_alone_make_neighbours_and_the_reason_says_so(famous):
    model = engine.open_model(famous)
    for scene in ("rap", "kpop", "jazz"):
        assert list(map(scene_of, nearest(model, f"{scene}-0"))) == [scene] * 3
    assert "jazz" not in {scene_of(n.playlist) for n in model.neighbours(famous.find("kpop-0"), 20)}
    [reason] = engine.explain(famous, famous.find("kpop-0"), [famous.find("kpop-1")])
    assert str(reason).startswith("No artist in common, but both have ")
    assert "K-pop" in reason.genres[0]
    assert model.dimensions == model.info.settings.dimensions


def test_a_later_playlist_of_other_artists_finds_its_genre(famous, tmp_path):
    (tmp_path / "later.csv").write_text("artist,title\nDizzy Gillespie,A\nArt Blakey,B\n")
    engine.import_files(famous, tmp_path / "later.csv")
    assert list(map(scene_of, nearest(engine.open_model(famous), "later"))) == ["jazz"] * 3


def test_files_tags_are_features_until_the_library_is_large(library, add, monkeypatch):
    tags = ["Shoegaze", "Salsa"] * 2
    add(
        [(f"t-{n}", f"{n}", f"Zzyzx {n}", f"S{n}", tag) for n, tag in enumerate(tags)],
        TAGGED_HEADER,
    )
    assert [near.source_id for near in nearest(engine.train(library), "t-0")] == ["t-2"]
    monkeypatch.setattr(genre_features, "MAX_PLAYLISTS", 3)
    assert genre_features.genre_features(library, library.ids(), library.corpus(), 128) is None


def test_an_export_keeps_its_genres_and_damaged_ones_are_refused(famous, tmp_path):
    rows = "".join(f"{n},Nas,Nas song 0\n" for n in range(2))
    (tmp_path / "more.csv").write_text(f"playlist_name,artist,title\n{rows}")
    engine.import_files(famous, tmp_path / "more.csv")
    model = engine.train(famous)
    engine.export_model(model, tmp_path / "model.zip")
    assert engine.import_model(famous, tmp_path / "model.zip").vectors == pytest.approx(
        model.vectors, abs=1e-5
    )
    with zipfile.ZipFile(tmp_path / "model.zip") as good:
        members = {name: good.read(name) for name in good.namelist()}
    name, damaged = "encoder/genre_genres.npy", io.BytesIO()
    np.save(damaged, np.load(io.BytesIO(members[name])) + 10**6)
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for member, content in (members | {name: damaged.getvalue()}).items():
            bad.writestr(member, content)
    with pytest.raises(BadFileError, match="damaged"):
        engine.import_model(famous, tmp_path / "bad.zip")
