"""A format is one module and one line in the registry."""

import subprocess
import sys
from pathlib import Path

# A new process, so that the line is there before anything else is imported.
REGISTER = """
import sys
from engine.formats import registry
from tests.engine.formats import tiny_format
registry.FORMATS += (tiny_format.FORMAT,)
"""


def output_of(script, *arguments):
    command = [sys.executable, "-c", REGISTER + script, *arguments]
    return subprocess.check_output(command, cwd=Path(__file__).parents[3], text=True).splitlines()


def test_a_registered_format_is_found_in_a_folder_imported_and_exported(tmp_path):
    text = "TINY Walk\nLow~Words\nBjörk~Jóga\n"
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.tiny").write_text(text, "utf-8")
    script = """
import engine
with engine.Library(sys.argv[1] + "/library") as library:
    engine.import_files(library, sys.argv[1] + "/in")
    [playlist] = library
    engine.export_playlist(playlist.name, library.tracks(playlist), sys.argv[1] + "/out.tiny")
    print(playlist.name, playlist.length, library.tracks(playlist)[0].title)
"""
    assert output_of(script, tmp_path) == ["Walk 2 Words"]
    assert (tmp_path / "out.tiny").read_text("utf-8") == text


def test_the_window_gets_suffixes_and_labels_without_the_slow_imports():
    script = """
from engine.formats.inputs import SUFFIXES
print(*sorted(SUFFIXES))
print(*(writer.label for writer in registry.playlist_writers()), sep=" | ")
print({"polars", "pyarrow", "numpy", "chardet"} & set(sys.modules))
"""
    suffixes, labels, slow = output_of(script)
    assert {".tiny", ".csv", ".nml", ".zip"} <= set(suffixes.split())
    assert {"Tiny", "M3U8, for players"} <= set(labels.split(" | "))
    assert slow == "set()"
