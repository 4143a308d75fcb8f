import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from explorer.cli import main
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


def test_the_three_kinds_of_map_agree(run, trained, tmp_path):
    formula = [("x", "=1+1", *song("jazz", 1))]
    run(trained.folder, "import", write_table(tmp_path / "f.csv", formula))
    for name in ("map.csv", "map.npy", "map.PNG"):
        run(trained.folder, "map", tmp_path / name)
    header, *rows = csv.reader((tmp_path / "map.csv").read_text().splitlines())
    assert header == ["id", "source_id", "name", "x", "y"]
    assert len(rows) == len(np.load(tmp_path / "map.npy")) == len(trained)
    assert rows[-1][2] == "'=1+1"
    picture = Image.open(tmp_path / "map.PNG")
    spot = [round((float(value) + 1.15) / 2.3 * picture.width) for value in rows[0][3:]]
    assert sum(picture.getpixel(spot)) > sum(picture.getpixel((0, 0))) + 200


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
    arguments = ["map", tmp_path / "m.png", "--library", trained.folder]
    assert subprocess.run([sys.executable, "-c", script, *arguments]).returncode == 0
