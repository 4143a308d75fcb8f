import json
import subprocess
import sys
import tracemalloc
from itertools import repeat
from tempfile import TemporaryFile

import numpy as np
import pytest

from engine.audio.analysis import segments
from engine.audio.analysis.decoding import UnusableFileError, decode
from engine.audio.analysis.extraction import extract_sound
from engine.audio.analysis.spectrogram import Spectrogram
from engine.audio.tags import TAGS
from tests.music import RATE, excerpt, write_music

# torch must stay out of the process in which other tests use faiss.
TAGGING = """
import json, pathlib, sys
from benchmarks.audio_plain import ReferenceMusicnn
from engine.audio.analysis.extraction import extract_sound
from engine.audio.tagger.musicnn import Musicnn
from engine.audio.tagger.weights import read_weights
ours, plain = Musicnn(read_weights()), ReferenceMusicnn(read_weights())
files = [(ours, name) for name in sys.argv[1:]] + [(plain, sys.argv[1])]
sounds = [extract_sound(pathlib.Path(name), net.tag) for net, name in files]
print(json.dumps([sound.overall.tolist() for sound in sounds]))
"""


@pytest.fixture
def untagged(prepared, tmp_path):
    """Extracts a sound, with zeros for its tags."""

    def of(*parts):
        file = write_music(tmp_path / "made.wav", np.concatenate(parts))
        return extract_sound(file, lambda patches: np.zeros((len(patches), 50), np.float32))

    return of


def test_tags_are_those_of_the_published_network_at_any_level(prepared, tmp_path):
    metal, nebula = excerpt("chaos_god", 30, 60), excerpt("Nebula", 30, 60)
    hushed = np.concatenate([np.zeros(20 * RATE), nebula / 4, np.zeros(20 * RATE)])
    files = [write_music(tmp_path / f"{n}.wav", s) for n, s in enumerate([metal, nebula, hushed])]
    printed = subprocess.check_output([sys.executable, "-c", TAGGING, *files])
    metal, nebula, hushed, plain_metal = np.array(json.loads(printed))
    assert metal[TAGS.index("metal")] == pytest.approx(0.85, abs=0.07)
    assert nebula[TAGS.index("electronic")] == pytest.approx(0.46, abs=0.07)
    assert nebula[TAGS.index("ambient")] == pytest.approx(0.18, abs=0.07)
    assert hushed == pytest.approx(nebula, abs=0.01)
    assert metal == pytest.approx(plain_metal, abs=1e-5)


def test_boundaries_are_found_where_real_tracks_were_spliced(untagged):
    cuts = {"Nebula": 23, "chaos_god": 17, "Coherence": 31, "Awakening": 19, "armygeddon": 26}
    parts = [excerpt(name, 60, seconds) for name, seconds in cuts.items()]
    times = untagged(np.zeros(5 * RATE), *(0.1 * part / part.std() for part in parts)).times
    splices = 5 + np.cumsum([0, *cuts.values()])
    assert np.abs(times - splices[:, None]).min(axis=1).max() < 1
    assert len(times) <= 2 * len(splices)


def test_a_steady_sound_is_one_segment_with_no_tempo(untagged):
    noise = untagged(np.random.default_rng(0).normal(0, 0.1, 90 * RATE))
    assert (len(noise.tags), noise.tempo) == (1, None)


def test_novelty_is_footes_checkerboard_on_the_similarity_matrix():
    features = np.random.default_rng(0).normal(size=(150, 7)).astype(np.float32)
    window, similarity = segments.checkerboard_window(), features @ features.T
    kernel, reach = np.outer(window, window), len(window) // 2
    assert kernel[0, 0] > 0 > kernel[0, -1]
    around = [slice(cell - reach, cell + reach) for cell in range(reach, 150 - reach)]
    expected = [(similarity[cells, cells] * kernel).sum() for cells in around]
    assert segments.novelty(features)[reach:-reach] == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("tempo", [84, 100, 128, 150])
def test_the_tempo_of_a_simulated_drum(untagged, tempo):
    seconds = np.arange(30 * RATE) / RATE
    drum = np.random.default_rng(0).normal(0, 0.2, len(seconds)) * 1e-9 ** (seconds % (60 / tempo))
    assert untagged(drum + 0.02 * np.sin(1000 * seconds)).tempo == pytest.approx(tempo, abs=1)


def test_metal_has_its_charted_tempo_and_more_energy_than_ambient_music(untagged):
    metal, ambient = (untagged(excerpt(name, 30, 60)) for name in ("chaos_god", "Nebula"))
    assert round(metal.tempo) in (85, 170)
    assert metal.energy > ambient.energy + 0.2


def test_a_long_mix_is_not_held_in_memory():
    minute = np.random.default_rng(0).normal(0, 0.1, (30, 2 * RATE, 1)).astype(np.float32)
    tracemalloc.start()
    with TemporaryFile() as spool:
        spectrogram = Spectrogram(
            (block for blocks in repeat(minute, 30) for block in blocks), spool
        )
        peak, spooled = tracemalloc.get_traced_memory()[1], spool.tell()
    tracemalloc.stop()
    assert len(spectrogram) == pytest.approx(1800 * 62.5, abs=2)
    assert peak < spooled / 8


def test_a_cut_or_scratched_file_still_decodes(music, tmp_path):
    whole = (music / "Anvil" / "9.mp3").read_bytes()
    (tmp_path / "a.mp3").write_bytes(whole[:20_000] + b"\xff" * 500 + whole[20_500:-9000])
    assert 35 < sum(map(len, decode(tmp_path / "a.mp3", RATE))) / RATE < 40


def test_a_list_of_other_files_is_not_followed(music, tmp_path):
    (tmp_path / "real.mp3").write_bytes((music / "Anvil" / "9.mp3").read_bytes())
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile real.mp3\n")
    with pytest.raises(UnusableFileError, match="not music"):
        next(decode(tmp_path / "list.mp3", RATE))


def test_decoding_loses_no_references_to_none(music):
    """A build of PyAV that does brings the window down after some minutes of playing."""
    before = sys.getrefcount(None)
    for _ in range(3):
        assert list(decode(music / "Anvil" / "9.mp3", RATE))
    assert sys.getrefcount(None) > before - 1000
