"""Under Windows's rule for files in use, simulated, a library changes while its map is open."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import engine

SCRIPT = """
import sys, pytest, engine
library = engine.Library(sys.argv[1])
shown = [engine.open_atlas(library)]
with pytest.raises(PermissionError):
    shown[0].model.folder.rename(sys.argv[2])

def show():
    shown.append(engine.open_atlas(library))
    assert len(shown[-1].ids) == len(library)

for name in ("One", "Two"):
    engine.import_text(library, "Blue Band 1 - Blue Song 1", name)
    show()
engine.correct_genres(shown[-1], {1: "Folk"})
show()
engine.export_model(shown[-1].model, sys.argv[2])
engine.import_model(library, sys.argv[2])
show()
engine.remove_source(library, library.sources()[-1].id)
show()
from engine.encoders.registry import why_unavailable
for encoder in (name for name in ("contrastive", "sif", "nmt") if not why_unavailable(name)):
    engine.train(library, engine.Settings(encoder=encoder, preset="quick", epochs=2))
    show()
for model in (5, 1):
    engine.delete_model(library, model)
    show()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.slow
def test_a_library_changes_under_its_open_maps(precious, contents, tmp_path):
    before, rules = contents()[:4], Path(__file__).with_name("windows_rules")
    line = [sys.executable, "-c", SCRIPT, precious, tmp_path / "model.zip"]
    subprocess.run(line, env=os.environ | {"PYTHONPATH": str(rules)}, check=True)
    with engine.Library(precious) as library:
        assert [model.id for model in engine.models(library)] == [2, 3, 4]
        engine.use_model(library, 2)
    assert sorted(folder.name for folder in precious.glob("models/[0-9]")) == ["2", "3", "4"]
    assert contents()[:4] == before
