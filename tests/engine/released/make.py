"""Makes `VERSION.tar.xz` for `test_released`, from simulated playlists.

Run it in a checkout of the release, with that checkout alone on `PYTHONPATH`:

    python PATH/TO/make.py PATH/TO/0.2.0.tar.xz
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import engine
from tests.described import HEADER, corpus_rows
from tests.tables import write_table

QUERIES = ("genre:blues", "name:porch", "in:Chosen", 'like:"salsa night 0"', "rock party")


def answers(library):
    atlas = engine.open_atlas(library)
    model = atlas.model
    return {
        "tracks": {p.name: [[t.artist, t.title] for t in library.tracks(p)] for p in library},
        "xy": model.xy.tolist(),
        "vectors": model.encode(library.corpus()).tolist(),
        "neighbours": {
            p.name: [[near.playlist.name, near.score] for near in model.neighbours(p, 3)]
            for p in library
        },
        "regions": [region.name for region in atlas.sheet.regions],
        "queries": {
            query: [match.playlist.name for match in engine.ask(atlas, query, k=5).matches]
            for query in QUERIES
        },
    }


def make(folder, scratch):
    # These are the release's modules. The tests import this file too, and may not have them.
    from engine.compose.shelving import keep_draft

    from engine.compose.draft import Draft, Row

    def table(name, numbers):
        scenes = ("blues", "rock", "salsa")
        ids = {f"{scene}-{number}" for scene in scenes for number in numbers}
        return write_table(scratch / name, [r for r in corpus_rows() if r[0] in ids], HEADER)

    with engine.Library(folder / "library") as library:
        engine.import_files(library, table("first.csv", range(10)))
        model = engine.train(library, engine.Settings(name="Small", dimensions=8))
        engine.import_files(library, table("later.csv", [10]))
        library.notes.save_selection("Chosen", model.ids[:4])
        engine.export_model(model, folder / "model.zip")
        first, second, third = library.tracks(1)[:3]
        rows = Row(first, pinned=True), Row(second, "", True, True), Row(third, "", True)
        keep_draft(library.folder, Draft("Unfinished", rows))
        (folder / "answers.json").write_text(json.dumps(answers(library)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made, tempfile.TemporaryDirectory() as scratch:
        make(Path(made), Path(scratch))
        shutil.make_archive(sys.argv[1].removesuffix(".tar.xz"), "xztar", made)
