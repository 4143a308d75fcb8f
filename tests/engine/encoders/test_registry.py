"""This file is itself an encoder's module, which one test registers."""

import subprocess
import sys

import numpy as np

import engine
from engine.arrays import open_arrays, save_arrays
from engine.encoders.averages import MeanEncoder
from engine.encoders.cost import Cost
from engine.encoders.registry import ENCODERS, EncoderSpec
from engine.encoders.vocabulary import build_vocabulary
from engine.settings import OPTIONS, PRESETS, Settings
from engine.training.estimates import LibrarySize, estimate
from tests.tables import scene_of


def preset(settings):
    return {"min_count": 3}


def cost(settings, playlists, entries, tracks):
    return Cost(seconds=1, floats=tracks * settings.dimensions)


def fit(corpus, settings, folder, report, checkpoint):
    keys, _ = build_vocabulary(corpus, settings.min_count)
    random = np.random.default_rng(settings.seed)
    table = random.standard_normal((len(keys), settings.dimensions), np.float32)
    save_arrays(folder, keys=keys, table=table)
    return ["Nothing was learnt."]


def load(folder):
    return MeanEncoder(**open_arrays(folder))


def test_one_module_and_one_line_make_an_encoder(trained, tmp_path, monkeypatch):
    monkeypatch.setitem(ENCODERS, "tiny", EncoderSpec(__name__, "Tiny", "Random.", ("min_count",)))
    settings = Settings(encoder="tiny", preset="quick")
    assert str(OPTIONS["encoder"].choices["tiny"]) == "Random."
    assert settings.in_use()["min_count"] == 3
    assert "epochs" not in settings.in_use()
    assert estimate(LibrarySize(0, 0, 10**7), settings).gigabytes > 4 * 64 * 10**7 / 1e9

    engine.train(trained, settings)
    model = engine.open_model(trained)
    assert (model.info.name, model.info.notes) == ("Tiny, quick", ["Nothing was learnt."])
    assert {scene_of(n.playlist) for n in model.neighbours(trained.find("jazz 3"))} == {"jazz"}
    engine.export_model(model, tmp_path / "tiny.zip")
    assert np.allclose(engine.import_model(trained, tmp_path / "tiny.zip").vectors, model.vectors)


def test_each_preset_gives_a_value_to_every_setting_that_an_encoder_reads():
    for encoder, spec in ENCODERS.items():
        for name in PRESETS:
            values = Settings(encoder=encoder, preset=name).in_use()
            assert set(spec.settings) <= set(values)
            assert None not in values.values()


def test_listing_encoders_and_settings_imports_no_numpy():
    code = "import sys, engine.settings as s; s.Settings(); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
