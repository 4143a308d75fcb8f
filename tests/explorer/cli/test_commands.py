import csv
import json
import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from PySide6.QtGui import QImage

from explorer.cli import main
from explorer.map.raster import rgb
from explorer.theme import THEMES
from tests.tables import planted_rows, song, write_table


@pytest.fixture
def run(capsys):
    def run_json(folder, *arguments):
        assert main([*map(str, arguments), "--library", str(folder), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run_json


def test_the_main_job(run, tmp_path):
    folder, table = tmp_path / "new", write_table(tmp_path / "t.csv", planted_rows(10))
    imported = run(folder, "import", table)
    assert (imported["playlists"], imported["entries"], imported["skipped"]) == (40, 520, [])
    assert run(folder, "import", table)["skipped"][0]["entries"] == 520
    listed = run(folder, "list")
    assert listed[1] == {
        "id": 2, "source_id": "jazz-1", "name": "jazz 1", "length": 13, "source": "t.csv",
    }  # fmt: skip
    artist, title = planted_rows(10)[0][2:]
    first = {"artist": artist, "title": title, "source_ids": [], "path": None}
    first |= {"duration_ms": None, "genre": None, "tempo": None}
    assert run(folder, "show", 1)["tracks"][0] == first

    assert run(folder, "train", "--preset", "quick", "--dimensions", 32)["model"] == 1
    assert run(folder, "models")[0]["settings"]["dimensions"] == 32
    [answer] = run(folder, "neighbours", "jazz 1", "-k", 3)
    assert answer["query"] == listed[1]
    assert [near["source_id"][:4] for near in answer["neighbours"]] == ["jazz"] * 3
    assert answer["neighbours"][0]["reason"].startswith("Shares")
    assert not run(folder, "sources", "--unordered", 1)[0]["ordered"]


def test_a_file_gets_an_answer_for_each_playlist(run, trained, tmp_path):
    rows = [("a", "", *song("salsa", 1)), ("b", "", "Not", "Known")]
    salsa, unknown = run(trained.folder, "neighbours", "--file", write_table(tmp_path / "q", rows))
    assert salsa["neighbours"][0]["source_id"].startswith("salsa")
    assert unknown["neighbours"] == []
    assert "in common" in unknown["note"]


def test_the_kinds_of_map_agree(run, trained, tmp_path):
    formula = [("x", "=1+1", *song("jazz", 1))]
    run(trained.folder, "import", write_table(tmp_path / "f.csv", formula))
    for name in ("map.csv", "map.npy"):
        run(trained.folder, "map", tmp_path / name)
    header, *rows = csv.reader((tmp_path / "map.csv").read_text().splitlines())
    assert header == ["id", "source_id", "name", "x", "y"]
    assert len(rows) == len(np.load(tmp_path / "map.npy")) == len(trained)
    assert rows[-1][2] == "'=1+1"
    run(trained.folder, "map", tmp_path / "map.parquet", "--vectors")
    table = pl.read_parquet(tmp_path / "map.parquet")
    assert (table[:, 5:].to_numpy() == np.load(tmp_path / "map.npy")).all()
    assert (table["name"][-1], table["x"][0]) == ("=1+1", pytest.approx(float(rows[0][3])))


def test_a_picture_needs_no_display(described, tmp_path):
    bare = {
        name: value
        for name, value in os.environ.items()
        if "DISPLAY" not in name and "QT_" not in name
    }
    arguments = ["map", tmp_path / "m.PNG", "--colour", "genre", "--library", described.folder]
    subprocess.run([sys.executable, "-m", "explorer", *arguments], env=bare, check=True)
    picture = QImage(str(tmp_path / "m.PNG")).convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(picture.constBits(), np.uint8).reshape(2400, 2400, 4)[..., 2::-1]
    for colour in THEMES["dark"].categories.split()[:3]:
        inked = np.abs(pixels - rgb(colour)).max(axis=2) < 45
        assert inked[:2200].sum() > 1000 and inked[2300:].sum() > 100


def test_query_compare_and_their_companions(run, described, tmp_path):
    folder = described.folder
    [match] = run(
        folder,
        "query",
        "length:~50 genre:blues genre:rock tempo:rising",
        "--out",
        tmp_path / "q.csv",
    )
    assert (match["source_id"], match["length"]) == ("mixed-50-rising", 50)
    assert pl.read_csv(tmp_path / "q.csv")["score"][0] == pytest.approx(match["score"], abs=1e-5)
    assert [p["name"] for p in run(folder, "query", "-source:corpus")] == ["My own"]
    run(folder, "query", "name:copy", "--save", "Copies")
    assert run(folder, "selections") == [{"name": "Copies", "playlists": 3}]

    compared = run(folder, "compare", "Copy 0", "Copy 1", "in:copies")
    assert compared["likeness"][0]["closer_than"] > 0.99
    assert [side["playlists"] for side in compared["sides"]] == [1, 1, 3]
    assert compared["sides"][0]["course"][0] == "Latin"
    assert [len(group) for group in run(folder, "duplicates")] == [3]
    assert "Dancing" in [r["name"] for r in run(folder, "regions", "--rename", "latin", "Dancing")]
    number = run(folder, "genres")[0]["number"]
    assert run(folder, "genres", "--correct", number, "reggae")[0]["genre"] == "Reggae"
    assert run(folder, "selections", "--forget", "copies") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "absent.csv"], "no such file"),
        (["show", "Nothing"], "No playlist"),
        (["neighbours", "1", "-k", "0"], "at least one"),
        (["neighbours", "1", "--model", "7"], "no model 7"),
        (["train", "--epochs", "-1"], "Epochs must be from 1"),
        (["map", "out.pdf"], "must end in"),
        (["map", "absent/out.csv"], "No such file"),
        (["query", "rock length:long"], "rock length:»long«"),
        (["compare", "1", "in:nothing"], "No selection"),
        (["genres", "--correct", "0", "polka"], "not one of"),
        (["sources", "--ordered", "9" * 30], "No source"),
    ],
)
def test_bad_input_gives_one_line_and_a_status(trained, capsys, arguments, cause):
    assert main(["--library", str(trained.folder), *arguments, "--json"]) == 1
    printed = capsys.readouterr()
    assert printed.out == ""
    assert cause in printed.err
    assert printed.err.count("\n") == 1


def test_names_cannot_steer_the_terminal(library, add, capsys):
    add([("1", "\x1b[2J[bold]Hi", "A", "B")])
    main(["list", "--library", str(library.folder)])
    assert capsys.readouterr().out.endswith(" [2J[bold]Hi\n")


def test_commands_import_no_qt(trained, tmp_path):
    script = """if True:
        import sys
        from explorer.cli import main
        assert not {"numpy", "polars"} & set(sys.modules)
        assert main(sys.argv[1:]) == 0
        assert "PySide6" not in sys.modules"""
    arguments = ["query", "jazz", "--out", tmp_path / "m.csv", "--library", trained.folder]
    assert subprocess.run([sys.executable, "-c", script, *arguments]).returncode == 0


@pytest.mark.slow
def test_evaluate_and_stats(run, described, tmp_path):
    own, baseline = run(described.folder, "evaluate", "--as-trained", "--out", tmp_path / "s.csv")
    assert (own["name"], baseline["name"]) == ("1. Contrastive, balanced", "random track vectors")
    assert own["scores"][0]["value"] > own["scores"][0]["chance"] + 0.3
    assert pl.read_csv(tmp_path / "s.csv").height == 2 * len(own["scores"])
    found = run(described.folder, "stats")
    assert (
        sum(count for _, count in found["lengths"])
        == found["counts"]["playlists"]
        == len(described)
    )
    assert run(described.folder, "train", "--encoder", "nmt", "--estimate")["refusal"] is None
    assert len(run(described.folder, "models")) == 1
