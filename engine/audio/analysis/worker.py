"""The part of analysis that needs torch. `pipeline` runs it in a child process.

Files are shared among threads, since decoding and tagging both release the GIL. So all cores share
one torch and one network, where a process for each would take 300 MB.
"""

from multiprocessing.pool import ThreadPool
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from engine.audio.analysis.decoding import UnusableFileError, fingerprint, read_metadata
from engine.audio.analysis.extraction import extract_sound
from engine.audio.analysis.spectrogram import BANDS, PATCH
from engine.audio.sound import Sound
from engine.audio.store import MusicFile, file_stamp, open_sound_store
from engine.audio.tagger import Musicnn, read_weights
from engine.audio.tags import Tags
from engine.devices import choose_device, explaining_gpu_errors, first_line
from engine.errors import PlayscapeError
from engine.progress import Progress, Report

Outcome = tuple[MusicFile, str | None, Sound | None] | str
"""The arguments of `SoundStore.save`, or the reason for skipping the file."""


@explaining_gpu_errors()
def analyse(library: str, paths: list[str], device: str, threads: int, report: Report) -> None:
    """Starts on the files in order, and stores each as soon as it is done."""
    torch.set_num_threads(1)
    choice = choose_device(device)
    tagger = Musicnn(read_weights()).to(choice.device)

    def tag(patches: NDArray[np.float32]) -> Tags:
        # Patches have one shape and finite values, so no file can be the cause of a failure.
        try:
            return tagger.tag(patches)
        except RuntimeError as error:
            advice = "Try again" if choice.device.type == "cpu" else "Try again with --device cpu"
            raise PlayscapeError(
                f"The tagger failed on {choice.device.type} ({first_line(error)}). {advice}."
            ) from error

    # A device that crashes the process does so here, before any file could be blamed.
    tag(np.zeros((1, PATCH, BANDS), np.float32))

    def analyse_one(path: str) -> tuple[str, Outcome]:
        try:
            stamp = file_stamp(path)
            file = MusicFile(path, fingerprint(Path(path)), read_metadata(Path(path)))
            sound = None if file.fingerprint in known else extract_sound(Path(path), tag)
        except UnusableFileError as error:
            return path, str(error)
        return path, (file, stamp, sound)

    with (
        open_sound_store(Path(library)) as store,
        threadpool_limits(1),
        ThreadPool(threads) as pool,
    ):
        known = store.fingerprints()
        for done, (path, outcome) in enumerate(pool.imap_unordered(analyse_one, paths), start=1):
            if isinstance(outcome, str):
                store.skip(path, outcome)
            else:
                store.save(*outcome)
                known.add(outcome[0].fingerprint)
            report(Progress(choice.stage("Listening"), done / len(paths)))
