"""The torch half of analysis. It runs in its own process: see `analysis`.

Files are taken by threads, since decoding and tagging both let go of Python's lock. So all cores
share one torch and one network, where a process for each would take 300 MB.
"""

from multiprocessing.pool import ThreadPool
from pathlib import Path

import torch
from threadpoolctl import threadpool_limits

from engine.audio.decoding import UnusableError, fingerprint, read_labels
from engine.audio.describing import describe
from engine.audio.devices import device_for
from engine.audio.musicnn import Musicnn
from engine.audio.sound import Sound
from engine.audio.store import MusicFile, open_store, stamp_of
from engine.audio.weights import read_weights
from engine.progress import Progress, Report

Outcome = tuple[MusicFile, str | None, Sound | None] | str
"""What the store keeps of a file, or why it is passed over."""


def listen(library: str, paths: list[str], device: str, threads: int, report: Report) -> None:
    """Starts on the files in order, and stores each as soon as it is done."""
    torch.set_num_threads(1)
    tagger = Musicnn(read_weights()).to(device_for(device))

    def study(path: str) -> tuple[str, Outcome]:
        try:
            stamp = stamp_of(path)
            file = MusicFile(path, fingerprint(Path(path)), read_labels(Path(path)))
            sound = None if file.fingerprint in known else describe(Path(path), tagger.tag)
        except UnusableError as error:
            return path, str(error)
        return path, (file, stamp, sound)

    with open_store(Path(library)) as store, threadpool_limits(1), ThreadPool(threads) as pool:
        known = store.fingerprints()
        for done, (path, outcome) in enumerate(pool.imap_unordered(study, paths), start=1):
            if isinstance(outcome, str):
                store.pass_over(path, outcome)
            else:
                store.keep(*outcome)
                known.add(outcome[0].fingerprint)
            report(Progress("Listening", done / len(paths)))
