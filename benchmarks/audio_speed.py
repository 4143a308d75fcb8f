"""Analysis beside the plain pipeline, its boundaries, and its memory on two-hour mixes.

python -m benchmarks.audio_speed     after `python -m benchmarks.audio_music --for-tests`

Speed is in seconds of music for each second of one core's processor time.
"""

import threading
import time
import wave
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import numpy as np
import psutil
import torch
from threadpoolctl import threadpool_limits

from benchmarks.audio_music import FOR_TESTS, MUSIC, WHEEL
from benchmarks.audio_plain import ReferenceMusicnn
from engine.arrays import to_unit_length
from engine.audio.analysis.decoding import Samples, decode, fingerprint, read_metadata
from engine.audio.analysis.extraction import extract_sound
from engine.audio.analysis.pipeline import MAX_THREADS
from engine.audio.analysis.spectrogram import FRAME_RATE, PATCH, RATE, Spectrogram
from engine.audio.tagger.musicnn import Musicnn
from engine.audio.tagger.weights import get_weights, read_weights
from engine.audio.tags import Tags
from engine.progress import ignore_progress
from engine.worker import Worker

_SPLICED, _PARTS = 25, 5


def every_patch(file: Path, network: ReferenceMusicnn) -> tuple[Tags, int]:
    """Its tags, and the frame of the file at which the first patch starts."""
    with TemporaryFile() as spool:
        spectrogram = Spectrogram(decode(file, RATE), spool)
        patches = spectrogram.frames(0, len(spectrogram) // PATCH * PATCH).reshape(-1, PATCH, 96)
    batches = np.split(patches, range(4, len(patches), 4))
    return np.concatenate(list(map(network.tag, batches))), spectrogram.first


def print_speed(files: list[Path]) -> None:
    ours, plain = Musicnn(read_weights()), ReferenceMusicnn(read_weights())
    extract_sound(files[0], ours.tag)
    seconds, our_time, plain_time, cosines = 0.0, 0.0, 0.0, []
    for file in files:
        start = time.process_time()
        fingerprint(file), read_metadata(file)
        sound = extract_sound(file, ours.tag)
        middle = time.process_time()
        tags, first = every_patch(file, plain)
        our_time, plain_time = our_time + middle - start, plain_time + time.process_time() - middle
        seconds += sound.seconds
        centres = (first + (np.arange(len(tags)) + 0.5) * PATCH) / FRAME_RATE
        segment = np.searchsorted(sound.times, centres) - 1
        means = np.stack([tags[segment == each].mean(axis=0) for each in range(len(sound.tags))])
        cosines += (to_unit_length(means) * to_unit_length(sound.tags.copy())).sum(axis=1).tolist()
    print(f"{len(files)} files, {seconds / 60:.0f} minutes, {len(cosines)} segments")
    print(f"Plain {seconds / plain_time:.0f}×, Playscape {seconds / our_time:.0f}× real time")
    print(f"Ratio {plain_time / our_time:.1f}")
    close = np.mean(np.array(cosines) >= 0.98)
    print(f"Cosines: mean {np.mean(cosines):.3f}, least {min(cosines):.3f}, {close:.0%} over 0.98")


def write_wave(file: Path, parts: list[Samples]) -> Path:
    with wave.open(str(file), "wb") as output:
        output.setparams((1, 2, RATE, 0, "NONE", ""))
        for part in parts:
            output.writeframes((part.clip(-1, 1) * 32767).astype("<i2").tobytes())
    return file


def print_boundaries(songs: list[Samples], scratch: Path) -> None:
    """The parts are brought to one level, so a splice is not given away by its loudness."""
    random, errors, boundaries = np.random.default_rng(0), [], 0
    for _ in range(_SPLICED):
        chosen = (songs[song] for song in random.choice(len(songs), _PARTS, replace=False))
        parts = [song[30 * RATE :][: int(RATE * random.uniform(15, 35))] for song in chosen]
        file = write_wave(scratch / "spliced.wav", [0.1 * part / part.std() for part in parts])
        times = extract_sound(file, lambda patches: patches[:, 0, :50]).times[1:-1]
        splices = np.cumsum([len(part) for part in parts[:-1]]) / RATE
        errors += np.abs(splices[:, None] - times).min(axis=1).tolist()
        boundaries += len(times)
    near, exact = (np.mean(np.array(errors) <= within) for within in (3, 0.5))
    print(f"{len(errors)} splices: {exact:.0%} found within 0.5 s, and {near:.0%} within 3 s")
    print(f"{boundaries} boundaries in all, with those of the music itself")


def peak_gigabytes(work: Callable[[], object]) -> float:
    """Of the child processes together."""
    thread, peak = threading.Thread(target=work), 0
    thread.start()
    while thread.is_alive():
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in psutil.Process().children()))
        time.sleep(0.02)
    return peak / 1e9


def print_memory(files: list[Path], songs: list[Samples], scratch: Path) -> None:
    def analyse(paths: list[Path]) -> None:
        with (
            TemporaryDirectory() as library,
            Worker("engine.audio.analysis.worker:analyse") as worker,
        ):
            names = list(map(str, paths))
            worker.call(
                ignore_progress, library=library, paths=names, device="cpu", threads=MAX_THREADS
            )

    mix = write_wave(scratch / "mix.wav", [np.resize(np.concatenate(songs), 2 * 3600 * RATE)])
    print(f"A two-hour mix: {peak_gigabytes(lambda: analyse([mix])):.2f} GB")
    print(f"{MAX_THREADS} threads on songs: {peak_gigabytes(lambda: analyse(files)):.2f} GB")


if __name__ == "__main__":
    get_weights(WHEEL)
    torch.set_num_threads(1)
    music = sorted(file for package in FOR_TESTS for file in (MUSIC / package).rglob("*.ogg"))
    with threadpool_limits(1), TemporaryDirectory() as folder:
        print_speed(music[::3])
        whole = (np.concatenate(list(decode(f, RATE))) for f in music if f.name != "guitar.ogg")
        long_enough = [song for song in whole if len(song) > 70 * RATE]
        print_boundaries(long_enough, Path(folder))
        print_memory(music, long_enough, Path(folder))
