"""Scores are never set side by side without their protocols."""

import json

import pytest

import engine
from engine.evaluation.scores import Score, Scorecard
from engine.model import folders
from explorer.cli import main


def store_card(library, protocol):
    file = folders.folder_of(library, 1) / folders.SCORECARD
    Scorecard("x", protocol, [Score("Genre", 0.5, 0.1, 0.25, 40)]).save(file)
    return file


@pytest.mark.slow
def test_a_model_beside_its_vectors_is_scored_on_the_same_playlists(described, tmp_path, capsys):
    engine.save_map(engine.open_model(described), tmp_path / "v.npy", vectors=True)
    stored = store_card(described, "held out")
    command = ["evaluate", "--model", "1", "--vectors", str(tmp_path / "v.npy")]
    command += ["--library", str(described.folder)]
    assert main([*command, "--json"]) == 0
    cards = json.loads(capsys.readouterr().out)
    assert [card["protocol"] for card in cards] == ["as given", "as trained", "as trained"]
    assert len({card["scores"][0]["samples"] for card in cards}) == 1
    assert Scorecard.open(stored).protocol == "held out"
    assert main(command) == 0
    header = capsys.readouterr().out.splitlines()[0]
    assert "v.npy (as given)" in header and "balanced (as trained)" in header


def test_the_window_heads_each_column_with_its_protocol(explorer, described):
    store_card(described, "as trained")
    tabs = explorer.models_dialog.tabs
    tabs.show_models(folders.models(described))
    assert tabs.scores.horizontalHeaderItem(1).text() == "1. Contrastive, balanced\n(as trained)"
